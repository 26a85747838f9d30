package templates

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestABrokenTemplateIsFoundWithoutData(t *testing.T) {
	t.Parallel()
	for source, problem := range map[string]string{
		"":                                     "line 1: it has no text",
		"Hi\n{{ name":                          "line 2: {{ is not part of a whole tag",
		"Hi { name }}":                         "}} is not part",
		"{% if a %}":                           "if has no endif",
		"a{% comment %} b":                     "comment has no endcomment",
		"{{ a b }}":                            "syntax error",
		"{% if a = 1 %}{% endif %}":            "syntax error in {% if a = 1 %}",
		"{% if a %}{% else if b %}{% endif %}": "write elsif",
		"{% if false %}\n\n{{ a | money }}{% endif %}": "line 3: there is no filter money",
		"{% include 'other' %}":                        "reads no files",
		"{% render 'other' %}":                         "reads no files",
		"{% liquid\n echo 1\n ecko 2 %}":               "line 3: there is no tag ecko",
		"{% # one\n two %}":                            "must start with #",
		"{% raw %}{{ a }}":                             "raw has no endraw",
		"{% for a in b %}{% endif %}":                  "no tag endif",
		"{% %}":                                        "no tag without a name",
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
	mail, err := set.Mail(Request{Name: "a", Data: `{"order": "1\r\nBcc: x@example.com"}`})
	require.NoError(t, err)
	require.Equal(t, "Order 1 Bcc: x@example.com", mail.Subject)
	require.Equal(t, "Hello,\n\n1\r\nBcc: x@example.com", mail.Body)

	mail, err = set.Mail(Request{Name: "a", Locale: "fr-CA"})
	require.NoError(t, err)
	require.Equal(t, "Commande/Bonjour", mail.Subject+"/"+mail.Body)

	_, err = set.Mail(Request{Name: "a", Locale: "de"})
	requireLack(t, err, "data", "a.email.de.liquid needs name")
	_, err = set.Mail(Request{Name: "c"})
	requireLack(t, err, "template", "first line must be its subject")
	for _, set := range []*Set{set, nil} {
		mail, err = set.Mail(Request{Name: "b"})
		require.NoError(t, err)
		require.Empty(t, mail)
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
	_, err := set.Mail(Request{Name: "t"})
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
