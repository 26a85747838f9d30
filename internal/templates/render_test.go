package templates

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const sample = `{"order": "#1042", "name": "Secret", "none": null, "nothing": "", "space": " \t", "no": false, "zero": 0, "count": 2, "column": "3",
	"price": 19.90, "tracking": 9400111899223197428490, "id": 9007199254740993, "code": "{{ name }} {% if %}", "day": "2026-03-01T23:30:00-08:00",
	"blank": "x", "huge": 9000000000000000000, "list": [], "tags": ["b", "A", "b"], "pasted": "\u200b\ufeff", "accented": "Zoë",
	"holes": ["a", "", null], "parcel": {"carrier": "UPS", "url": ""},
	"items": [{"title": "Mug", "price": 10.50, "gift": true}, {"title": "Tea", "price": 9.00}, {"price": 100}]}`

func TestRendering(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"\ufeffOrder {{ order }}\r\nhas shipped.\r\n":                                        "Order #1042\nhas shipped.",
		"\xff\xfeH\x00\xe9\x00\r\x00\n\x00":                                                  "Hé",
		"{{ code }}|{{ code | append: '' }}":                                                 "{{ name }} {% if %}|{{ name }} {% if %}",
		"a \n{%- if order -%}\n b {{- count -}} \n{%- endif -%} c":                           "ab2c",
		"{% comment %}{{ x }}{% endcomment %}{% raw %}{{ x }}{% endraw %}":                   "{{ x }}",
		"{{\u00a0order\u202f}}{%\u00a0if\u00a0count\u200b %}{{ '\u00a0!' }}{% endif %}":      "#1042\u00a0!",
		"e\u0301te\u0301 {{ 'e' }}\u0300 \ufa19":                                             "été è \ufa19",
		"{% # it's a note\n # of two lines %}{{ order\n | remove: '#'\n}}":                   "1042",
		"{% liquid\n # it's a note\n if no\n echo 'n'\n else\n echo order\n endif %}":        "#1042",
		"a{% comment %}{% comment %}{{ {% endcomment %} }}{% endcomment %}{% endcomment %}b": "ab",
		"a{% if order %}\n {% assign b = 'b' %}\n{% endif %}{{ b }}":                         "ab",
		"{% unless order %}n{% elsif count <> 1 %}y{% endunless %}":                          "y",
		"{% case count %}{% when 2 %}a{% when 1, 2 %}b{% else %}n{% endcase %}":              "ab",

		"{{ 5 | times: 1.0 | divided_by: 2 }} {{ 10 | divided_by: 2.0 }} {{ 5 | round: 2 }} {{ 5.0 | ceil }}":        "2.5 5.0 5 5",
		"{% assign l = 'b,A,b' | split: ',' %}{% if l == tags and items == items and l != items %}y{% endif %}":      "y",
		"{{ parcel | size }} {{ '<script>x</script><p\n>a<!-- > -->' | strip_html }}":                                "2 a",
		"{{ items | reject: 'gift' | size }} {{ items | has: 'title', 'Tea' }} {{ items | find_index: 'price', 9 }}": "2 true 1",
		"{% assign i = items | find: 'gift' %}{{ i.title }} {{ items | sort: 'title' | map: 'price' | last }}":       "Mug 100",
		"{{ order | base64_encode }} {{ 'Pz8_' | base64_url_safe_decode }}":                                          "IzEwNDI= ???",

		"{{ tracking }} {{ id }} {{ price }} {{ zero }} {{ no }}":                           "9400111899223197428490 9007199254740993 19.90 0 false",
		"{{ tracking | prepend: '/' }} {{ '/' | append: tracking }}":                        "/9400111899223197428490 /9400111899223197428490",
		"{{ tracking | slice: -4, 4 }} {{ tracking | plus: 1 }} {{ tracking | size }}":      "8490 9400111899223197428491 22",
		"{{ tracking | default: 'x' }} {% assign p = price %}{{ p }}":                       "9400111899223197428490 19.90",
		"{{ price | times: 3 }} {{ 7 | divided_by: 2 }} {{ 1990 | divided_by: 100.0 }}":     "59.7 3 19.9",
		"{{ price | round }} {{ price | floor }} {{ column | minus: 1 | at_least: 5 }}":     "20 19 5",
		"{% if price > 5 and price == 19.9 and column >= 3 and count < 3 %}y{% endif %}":    "y",
		"{% if '9' < '10' and '007' != '7' and 'b' > 'ab' %}y{% endif %}":                   "y",
		"{% if tracking == 1 or name < 1 or absent < 1 %}n{% else %}y{% endif %}":           "y",
		"{{ tracking.size }} {{ count.size }} {{ accented.size }} {{ -7 | modulo: 3 }}":     "22 1 3 2",
		"{% assign t = tracking %}{% if t.size > 9 and price.size > 0 %}{{ t }}{% endif %}": "9400111899223197428490",
		"{{ count }} {{ count | pluralize: 'parcel', 'parcels' }}":                          "2 parcels",
		"{{ day | date: '%-d %B %H:%M' }} {{ name | truncate: 4, '' | upcase }}":            "1 March 23:30 SECR",

		"{{ absent | default: 'a' }}{{ nothing | upcase | default: 'b' }}{{ parcel.url | default: order }}": "ab#1042",
		"a{{ absent | default: '' }}{{ ' ' }}b":                                                               "a b",
		"{% if absent.deep or nothing or space or none or parcel.url %}n{% else %}y{% endif %}":               "y",
		"{% unless absent %}y{% endunless %}{% if zero and parcel.carrier %}y{% endif %}":                     "yy",
		"{% if nothing.size == 0 and none == blank and list == empty and 'a > b' contains '>' %}y{% endif %}": "y",
		"{% case nothing %}{% when 'x' %}n{% when '' %}y{% endcase %}":                                        "y",
		"{% case count %}{% when 1, 3 %}n{% else %}y{% endcase %}":                                            "y",
		"{% capture link %}at {{ absent }}{% endcapture %}{{ link | default: 'soon' }}":                       "soon",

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
		"{{ parcel | last }}":        "not a list",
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

func FuzzRender(f *testing.F) {
	f.Add("{% for i in items %}{{ i.title | default: name | slice: 1, count }}{% if i.price > 1 %}a{% endif %}{% endfor %}")
	f.Add("{% case name %}{% when 1 %}{% else %}{% assign a = (1..2) | sort | join: day %}{% endcase %}")
	f.Fuzz(func(t *testing.T, source string) {
		if parsed := parse("t.liquid", source, TextPart); parsed.fault == nil {
			if _, _, err := parsed.render(sample); err != nil {
				require.NotContains(t, strings.ReplaceAll(err.Error(), source, ""), "9400111899223197428490")
			}
		}
	})
}

func TestADateIsReadAsItWasMeantOrRefused(t *testing.T) {
	t.Parallel()
	const source = "{{ day | date: '%-d %B %Y' }}"
	for _, day := range []string{`"20260315"`, `20260315`, `"2026-03-15"`, `"2026-03-15T23:30:00-0800"`, `"2026-03-15T00:30+09"`} {
		got, err := renderText(t, source, `{"day": `+day+`}`)
		require.NoError(t, err, day)
		require.Equal(t, "15 March 2026", got, day)
	}
	got, err := renderText(t, "{{ day | date: '%B %Y' }}", `{"day": 1773576000}`)
	require.NoError(t, err)
	require.Equal(t, "March 2026", got)
	// A spreadsheet's day number, milliseconds, and dates with no separators.
	for _, day := range []string{`"46096"`, `1773576000000`, `"15032026"`, `"20260315143000"`, `0`, `-1`} {
		_, err := renderText(t, source, `{"day": `+day+`}`)
		require.Error(t, err, day)
		requireLack(t, err, "data", "a number that is no date")
	}
}
