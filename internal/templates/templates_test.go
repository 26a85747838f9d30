package templates

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func folder(t testing.TB, files map[string]string) *Set {
	t.Helper()
	set := Open(t.TempDir())
	for name, source := range files {
		set.write(t, name, source)
	}
	return set
}

func (s *Set) write(t testing.TB, name, source string) {
	t.Helper()
	path := filepath.Join(s.dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(source), 0o644))
}

func renderText(t *testing.T, source, data string) (string, error) {
	t.Helper()
	return folder(t, map[string]string{"t.liquid": source}).Text(Request{Name: "t", Data: data})
}

func requireLack(t *testing.T, err error, field, detail string) {
	t.Helper()
	var lack *Lack
	require.ErrorAs(t, err, &lack)
	require.Contains(t, lack.Detail, detail)
	require.Equal(t, field, lack.Field, lack.Detail)
	require.NotContains(t, strings.ToLower(lack.Detail), "secret")
}

const sample = `{"order": "#1042", "name": "Secret", "none": null, "nothing": "", "space": " \t", "no": false, "zero": 0, "count": 2, "column": "3",
	"price": 19.90, "tracking": 9400111899223197428490, "id": 9007199254740993, "code": "{{ name }} {% if %}", "day": "2026-03-01T23:30:00-08:00",
	"huge": 9000000000000000000, "list": [], "tags": ["b", "A", "b"], "pasted": "\u200b\ufeff", "accented": "Zoë",
	"holes": ["a", "", null], "parcel": {"carrier": "UPS", "url": ""},
	"items": [{"title": "Mug", "price": 10.50, "gift": true}, {"title": "Tea", "price": 9.00}, {"price": 100}]}`

func TestRendering(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"\ufeffOrder {{ order }}\r\nhas shipped.\r\n":                      "Order #1042\nhas shipped.",
		"\xff\xfeH\x00\xe9\x00\r\x00\n\x00":                                "Hé",
		"{{ code }}|{{ code | append: '' }}":                               "{{ name }} {% if %}|{{ name }} {% if %}",
		"a \n{%- if order -%}\n b {{- count -}} \n{%- endif -%} c":         "ab2c",
		"{% comment %}{{ x }}{% endcomment %}{% raw %}{{ x }}{% endraw %}": "{{ x }}",

		"{{ tracking }} {{ id }} {{ price }} {{ zero }} {{ no }}":                           "9400111899223197428490 9007199254740993 19.90 0 false",
		"{{ tracking | prepend: '/' }} {{ '/' | append: tracking }}":                        "/9400111899223197428490 /9400111899223197428490",
		"{{ tracking | slice: -4, 4 }} {{ tracking | plus: 1 }} {{ tracking | size }}":      "8490 9400111899223197428491 22",
		"{{ tracking | default: 'x' }} {% assign p = price %}{{ p }}":                       "9400111899223197428490 19.90",
		"{{ price | times: 3 }} {{ 7 | divided_by: 2 }} {{ 1990 | divided_by: 100.0 }}":     "59.7 3 19.9",
		"{{ price | round }} {{ price | floor }} {{ column | minus: 1 | at_least: 5 }}":     "20 19 5",
		"{% if price > 5 and price == 19.9 and column >= 3 and count < 3 %}y{% endif %}":    "y",
		"{% if tracking == 1 or name < 1 or absent < 1 %}n{% else %}y{% endif %}":           "y",
		"{{ tracking.size }} {{ count.size }} {{ accented.size }} {{ -7 | modulo: 3 }}":     "22 1 3 2",
		"{% assign t = tracking %}{% if t.size > 9 and price.size > 0 %}{{ t }}{% endif %}": "9400111899223197428490",
		"{{ count }} {{ count | pluralize: 'parcel', 'parcels' }}":                          "2 parcels",
		"{{ day | date: '%-d %B %H:%M' }} {{ name | truncate: 4, '' | upcase }}":            "1 March 23:30 SECR",

		"{{ absent | default: 'a' }}{{ nothing | upcase | default: 'b' }}{{ parcel.url | default: order }}": "ab#1042",
		"a{{ absent | default: '' }}{{ ' ' }}b":                                                 "a b",
		"{% if absent.deep or nothing or space or none or parcel.url %}n{% else %}y{% endif %}": "y",
		"{% unless absent %}y{% endunless %}{% if zero and parcel.carrier %}y{% endif %}":       "yy",
		"{% if nothing.size == 0 and list == empty and 'a > b' contains '>' %}y{% endif %}":     "y",
		"{% case nothing %}{% when 'x' %}n{% when '' %}y{% endcase %}":                          "y",
		"{% case count %}{% when 1, 3 %}n{% else %}y{% endcase %}":                              "y",
		"{% capture link %}at {{ absent }}{% endcapture %}{{ link | default: 'soon' }}":         "soon",

		"{% for i in items limit: 2 %}{{ i.title }} {{ i.price }}{% unless forloop.last %}, {% endunless %}{% endfor %}":   "Mug 10.50, Tea 9.00",
		"{% for i in (1..9) offset: 1 limit: 3 reversed %}{{ i }}{% cycle 'a', 'b' %}{% endfor %}":                         "4a3b2a",
		"{% for i in (1..9) %}{% if i == 2 %}{% continue %}{% elsif i > 3 %}{% break %}{% endif %}{{ i }}{% endfor %}":     "13",
		"a{% for i in list %}n{% endfor %}{% for i in absent %}n{% else %}b{% endfor %}{% for i in (5..1) %}n{% endfor %}": "ab",
		"{% assign s = '' %}{% for tag in tags %}{% assign s = s | append: tag %}{% endfor %}{{ s }}":                      "bAb",
		"{% for i in (1..2) %}{% for j in (1..2) %}{{ forloop.parentloop.index }}{% endfor %}{% endfor %}":                 "1122",
		"{% for pair in parcel %}{{ pair[0] }} {% endfor %}":                                                               "carrier url",
		"{{ items | sort: 'price' | map: 'title' | compact | join: ', ' }} {{ items | sum: 'price' }}":                     "Tea, Mug 119.5",
		"{{ tags | uniq | sort_natural | join }} {{ items | where: 'gift' | size }} {{ items[0]['title'] }}":               "A b 1 Mug",
		"{{ 'a,b' | split: ',' | reverse | first }} {{ (1..count) | join: '' }} {{ tags | concat: tags | size }}":          "b 12 6",
	} {
		got, err := renderText(t, source, sample)
		require.NoError(t, err, source)
		require.Equal(t, want, got, source)
	}
}

func TestEveryWayToTestForAValue(t *testing.T) {
	t.Parallel()
	for _, test := range []string{"x", "x != blank", `x != ""`, "x != empty", "x != nil", "blank != x", "x.size > 0", "x and true"} {
		for data, want := range map[string]string{``: "no", `{"x": null}`: "no", `{"x": ""}`: "no", `{"x": " "}`: "no", `{"x": "yes"}`: "yes"} {
			got, err := renderText(t, "{% if "+test+" %}{{ x }}{% else %}no{% endif %}", data)
			require.NoError(t, err, test, data)
			require.Equal(t, want, got, test, data)
		}
	}
}

func TestPrintingWhatIsMissingIsALackThatNamesIt(t *testing.T) {
	t.Parallel()
	for source, named := range map[string]string{
		"{{ absent }}": "needs absent, which is",
		"{{ none }}{{ nothing }}{{ space }}{{ none }}": "needs none, nothing and space, which are",
		"{{ pasted }}":                                              "needs pasted,",
		"{{ parcel.url }}":                                          "needs parcel.url,",
		"{{ absent.deep[0] }}":                                      "needs absent.deep[0],",
		"{{ absent | prepend: 'at ' }}":                             "needs absent,",
		"{{ nothing | plus: 1 }}":                                   "needs nothing,",
		"{{ name | append: nothing }}":                              "needs nothing,",
		"{{ absent | replace: 'a', '' }}":                           "needs absent,",
		"{{ absent | default: none }}":                              "needs absent and none,",
		"{{ absent | default: 'x' | append: none }}":                "needs none,",
		"{{ absent | size }}":                                       "needs absent,",
		"{{ list }}":                                                "needs list,",
		"{{ list | join | prepend: 'a' }}":                          "needs list,",
		"{{ holes | join }}":                                        "needs holes | join,",
		"{{ order | remove: order | append: '.' }}":                 "needs order | remove",
		"{% assign a = absent | upcase %}{% assign b = a %}{{ b }}": "needs absent,",
		"{% capture a %}at {{ absent }}{% endcapture %}{{ a }}":     "needs absent,",
		"{% capture a %}{% endcapture %}{{ a }}":                    "needs a,",
		"{% for i in items %}{{ i.title }}{% endfor %}":             "needs i.title,",
		"{% for i in holes %}{{ i }}{% endfor %}":                   "needs an item of holes,",
		"{% for i in absent %}{{ i }}{% endfor %}":                  "needs absent,",

		"{{ parcel }}":               "at line 1: {{ parcel }} is a list or an object",
		"{{ parcel | upcase }}":      "a list or an object where text is needed",
		"{{ items | join }}":         "a list or an object where text is needed",
		"\n{{ name | date: '%d' }}":  "at line 2: {{ name | date: '%d' }} has a value of the wrong kind",
		"{{ name | plus: 1 }}":       "not a number",
		"{{ 1 | divided_by: zero }}": "divides by zero",
		"{{ (1..name) | join }}":     "wrong kind",
		"{{ name | slice: 3, -9 }}":  "wrong kind",
		"{{ 'a%00' | url_decode }}":  "NUL",
		"{{ '%ff' | url_decode }}":   "not UTF-8",
	} {
		_, err := renderText(t, "Hello "+source, sample)
		require.Error(t, err, source)
		requireLack(t, err, "data", named)
	}
}

func TestATextHasOneTo1600Characters(t *testing.T) {
	t.Parallel()
	full := strings.Repeat("é", 1600)
	got, err := renderText(t, "{{ x }}\n", `{"x": "`+full+`"}`)
	require.NoError(t, err)
	require.Equal(t, full, got)
	_, err = renderText(t, "{{ x }}.", `{"x": "`+full+`"}`)
	requireLack(t, err, "data", "longer than 1,600 characters")
	_, err = renderText(t, "{% if x %}a{% endif %}\n", "")
	requireLack(t, err, "data", "an empty text")
	_, err = renderText(t, "a", "[1]")
	requireLack(t, err, "data", "not a JSON object")
}

// It is not parallel, because it measures what the process allocates.
func TestRenderingIsBounded(t *testing.T) {
	const double = "{% assign s = name %}{% for i in (1..99) %}"
	for _, source := range []string{
		"{% for i in (1..huge) %}{% endfor %}",
		"{{ (1..huge) | join }}",
		"{{ name | default: (1..huge) }}",
		"{% assign r = (1..huge) %}{{ r.AsArray }}",
		"{% for i in (1..999) %}{% for j in (1..999) %}{% for k in (1..999) %}{% endfor %}{% endfor %}{% endfor %}",
		double + "{% assign s = s | append: s %}{% endfor %}",
		double + "{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}",
		double + "{% assign s = s | replace: '', s %}{% endfor %}",
		double + "{% assign s = s | split: '' | join: s %}{% endfor %}",
		"{% assign l = items %}{% for i in (1..99) %}{% assign l = l | concat: l | sort: 'price' %}{% endfor %}",
		"{{ day | date: '%999999999Y' }}",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := renderText(t, source, sample)
		runtime.ReadMemStats(&after)
		requireLack(t, err, "data", "loops too often or makes too long a text")
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(32<<20), source)
	}
	_, err := renderText(t, "{% assign n = 9 %}{% for i in (1..99) %}{% assign n = n | times: n %}{% endfor %}", "")
	requireLack(t, err, "data", "not a number")
}

func TestABrokenTemplateIsFoundWithoutData(t *testing.T) {
	t.Parallel()
	for source, problem := range map[string]string{
		"":                                     "line 1: it has no text",
		"Hi\n{{ name":                          "line 2: {{ is not part of a whole tag",
		"Hi { name }}":                         "}} is not part",
		"{% if a %}":                           `unterminated "if"`,
		"a{% comment %} b":                     "comment has no endcomment",
		"{{ a b }}":                            "syntax error",
		"{% if a = 1 %}{% endif %}":            "syntax error in {% if a = 1 %}",
		"{% if a %}{% else if b %}{% endif %}": "write elsif",
		"{% if false %}\n\n{{ a | money }}{% endif %}": "line 3: there is no filter money",
		"{% include 'other' %}":                        "reads no files",
		"{% render 'other' %}":                         "reads no files",
		"{% liquid echo 1 %}":                          "no tag liquid",
		"{% break %}":                                  "inside a for loop",
		"{{ (1..9).AsArray }}":                         "brackets cannot be followed",
		"{{ 99999999999999999999 }}":                   "too large",
		"{{ a | default: “b” }}":                       "curly quote",
		"a\nexp\xe9di\xe9e":                            "line 2: a character there is not UTF-8",
		strings.Repeat("a", 70_000):                    "at most 64 KiB",
	} {
		set := folder(t, map[string]string{"t.liquid": source})
		_, err := set.Text(Request{Name: "t"})
		requireLack(t, err, "template", problem)
		report, checkErr := set.Check(nil)
		require.NoError(t, checkErr)
		require.Equal(t, []string{err.Error()}, report.Broken)
		require.Contains(t, err.Error(), "t.liquid")
	}
}

func TestSearchByBrandAndLocale(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, name := range []string{
		"shipped", "shipped.fr", "shipped.fr_ca", "shipped.ru", "shipped.da", "shipped.es", "shipped.pt-BR", "shipped.zh", "shipped.zh-HK", "shipped.he", "Late",
		"acme/shipped", "acme/shipped.de", "Bolt/shipped.fr", "default/shipped.it",
	} {
		files[name+".liquid"] = name
	}
	set := folder(t, files)
	for request, want := range map[[2]string]string{
		{"", ""}: "shipped", {"", "fr-CA"}: "shipped.fr_ca", {"", "FR_ca"}: "shipped.fr_ca", {"", "fr-BE"}: "shipped.fr", {"", "es-MX"}: "shipped.es",
		{"", "fr-CA-u-ca-gregory"}: "shipped.fr_ca", {"", "fr-Latn-CA"}: "shipped.fr_ca", {"", "iw"}: "shipped.he",
		{"", "fr-ZY"}: "shipped.fr", {"", "fr-CA-nonsense1"}: "shipped.fr_ca",
		{"", "zh-CN"}: "shipped.zh", {"", "zh-Hans-CN"}: "shipped.zh", {"", "zh-Hant-HK"}: "shipped.zh-HK", {"", "zh-TW"}: "shipped",
		{"", "uk"}: "shipped", {"", "be"}: "shipped", {"", "nb"}: "shipped", {"", "gl"}: "shipped", {"", "pt"}: "shipped", {"", "xx"}: "shipped",
		{"", "it"}: "default/shipped.it", {"default", "it"}: "default/shipped.it", {"other", "it"}: "shipped", {"", "de"}: "shipped",
		{"acme", "de-AT"}: "acme/shipped.de", {"acme", "fr"}: "acme/shipped", {"bolt", "fr-CA"}: "Bolt/shipped.fr", {"bolt", "es"}: "shipped.es",
		{"..", "../fr"}: "shipped",
	} {
		got, err := set.Text(Request{Brand: request[0], Name: "shipped", Locale: request[1]})
		require.NoError(t, err)
		require.Equal(t, want, got, request)
	}
	require.True(t, set.Has("acme", "late"))
	for _, name := range []string{"absent", "acme/shipped", "../" + filepath.Base(set.dir) + "/shipped", filepath.Join(set.dir, "shipped"), "shipped.fr"} {
		_, err := set.Text(Request{Name: name})
		requireLack(t, err, "template", "there is no template "+name)
	}
	_, err := Open("").Text(Request{Name: "shipped"})
	requireLack(t, err, "template", "SENDONCE_TEMPLATES is not set")
}

func TestMail(t *testing.T) {
	t.Parallel()
	set := folder(t, map[string]string{
		"a.email.liquid":    "\ufeffSubject: Order {{ order }}\r\n\r\nHello,\r\n\r\n{{ order }}\r\n",
		"a.fr.email.liquid": "subject:Commande\nBonjour",
		"a.email.de.liquid": "Subject: Bestellung\nHallo {{ name }}",
		"b.liquid":          "text",
		"c.email.liquid":    "Hello\nSubject: late",
	})
	subject, body, err := set.Mail(Request{Name: "a", Data: `{"order": "1\r\nBcc: x@example.com"}`})
	require.NoError(t, err)
	require.Equal(t, "Order 1 Bcc: x@example.com", subject)
	require.Equal(t, "Hello,\n\n1\r\nBcc: x@example.com", body)

	subject, body, err = set.Mail(Request{Name: "a", Locale: "fr-CA"})
	require.NoError(t, err)
	require.Equal(t, "Commande/Bonjour", subject+"/"+body)

	_, _, err = set.Mail(Request{Name: "a", Locale: "de"})
	requireLack(t, err, "data", "a.email.de.liquid needs name")
	_, _, err = set.Mail(Request{Name: "c"})
	requireLack(t, err, "template", "first line must be its subject")
	for _, set := range []*Set{set, nil} {
		subject, body, err = set.Mail(Request{Name: "b"})
		require.NoError(t, err)
		require.Empty(t, subject+body)
	}
}

func TestEditsAreSeenAtOnce(t *testing.T) {
	t.Parallel()
	set := folder(t, map[string]string{"t.liquid": "0"})
	says := func(want string) {
		t.Helper()
		got, err := set.Text(Request{Brand: "acme", Name: "t"})
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	age := func() {
		for _, name := range []string{".", "t.liquid"} {
			require.NoError(t, os.Chtimes(filepath.Join(set.dir, name), time.Time{}, time.Now().Add(-time.Hour)))
		}
	}
	age()
	says("0")
	for _, source := range []string{"1", "2", "3"} {
		set.write(t, "t.liquid", source)
		says(source)
	}
	age()
	says("3")
	set.write(t, "acme/t.liquid", "4")
	says("4")
	require.NoError(t, os.RemoveAll(filepath.Join(set.dir, "acme")))
	says("3")

	require.NoError(t, os.RemoveAll(set.dir))
	_, _, err := set.Mail(Request{Name: "t"})
	requireLack(t, err, "template", "SENDONCE_TEMPLATES cannot be read")
}

func TestCheck(t *testing.T) {
	t.Parallel()
	set := folder(t, map[string]string{
		"..data/shipped.liquid": "a", "shipped.french.liquid": "a", "shipped.de.liquid.txt": "a", "late.fr.liquid": "a",
		"acme/shipped.liquid": "{{", "amce/shipped.liquid": "a", "README.md": "{{", "._shipped.liquid": "\x00", "shipped.liquid~": "{{",
	})
	require.NoError(t, os.Symlink("..data/shipped.liquid", filepath.Join(set.dir, "shipped.liquid")))
	report, err := set.Check([]string{"acme"})
	require.NoError(t, err)
	require.Equal(t, 4, report.Files)
	require.Len(t, report.Broken, 1)
	require.Contains(t, report.Broken[0], "acme/shipped.liquid")
	require.Len(t, report.Doubts, 4)
	for i, want := range []string{"no late.liquid", "shipped.de.liquid.txt is never used", "shipped.french.liquid is never used", "amce is never used"} {
		require.Contains(t, report.Doubts[i], want)
	}

	same, err := set.Check([]string{"acme"})
	require.NoError(t, err)
	require.Equal(t, report, same)
	set.write(t, "..data/shipped.liquid", "b")
	edited, err := set.Check([]string{"acme"})
	require.NoError(t, err)
	require.NotEqual(t, report.Version, edited.Version)
}

// A deploy may copy the same files over the old ones. A notice that came meanwhile waits, and must be woken.
func TestAFaultThatANoticeMetBetweenTwoChecksIsAChange(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(dir string) error{
		"emptied":        func(dir string) error { return os.Truncate(filepath.Join(dir, "t.liquid"), 0) },
		"removed":        func(dir string) error { return os.Remove(filepath.Join(dir, "t.liquid")) },
		"folder removed": os.RemoveAll,
	} {
		set := folder(t, map[string]string{"t.liquid": "a"})
		before, err := set.Check(nil)
		require.NoError(t, err)
		require.NoError(t, spoil(set.dir))
		_, err = set.Text(Request{Name: "t"})
		require.Error(t, err, name)
		set.write(t, "t.liquid", "a")
		after, err := set.Check(nil)
		require.NoError(t, err)
		require.NotEqual(t, before.Version, after.Version, name)
	}
}

func FuzzRender(f *testing.F) {
	f.Add("{% for i in items %}{{ i.title | default: name | slice: 1, count }}{% if i.price > 1 %}a{% endif %}{% endfor %}")
	f.Add("{% case name %}{% when 1 %}{% else %}{% assign a = (1..2) | sort | join: day %}{% endcase %}")
	f.Fuzz(func(t *testing.T, source string) {
		if parsed := parse("t.liquid", source, false); parsed.fault == nil {
			if _, _, err := parsed.render(sample); err != nil {
				require.NotContains(t, strings.ReplaceAll(err.Error(), source, ""), "9400111899223197428490")
			}
		}
	})
}
