package templates

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryValueInHTMLIsEscapedForItsPlace(t *testing.T) {
	t.Parallel()
	const data = `{"x": "<b>\"A\" & 'B'", "link": "https://t.example/?a=1&b=\"2\"", "script": " JavaScript:go()", "order": "#10 42",
		"lines": "a\n<b>", "style": "red; top: 0", "once": "a &amp; b"}`
	const x = "&lt;b&gt;&#34;A&#34; &amp; &#39;B&#39;"
	for source, want := range map[string]string{
		`<p title='{{ x }}'>{{ x }}</p>`:                              `<p title='` + x + `'>` + x + `</p>`,
		`<p title={{ order }}>`:                                       `<p title=#10&#32;42>`,
		`{{ x | escape }} {% echo x %} {{ once | escape_once }}`:      x + " " + x + " a &amp; b",
		`<a href="{{ link }}">`:                                       `<a href="https://t.example/?a=1&amp;b=%222%22">`,
		`<a href="{{ "www.t.example/1" }}">{{ "t.example" }}`:         `<a href="https://www.t.example/1">t.example`,
		`<a href="{{ script }}">`:                                     `<a href="#ZgotmplZ">`,
		`<a href="/?o={{ order | url_encode }}">`:                     `<a href="/?o=%2310&#43;42">`,
		`<a href="/?o={{ order }}">`:                                  `<a href="/?o=%2310%2042">`,
		`<p style="color: {{ style }}">`:                              `<p style="color: ZgotmplZ">`,
		`{{ lines | escape | newline_to_br }}`:                        "a<br />\n&lt;b&gt;",
		`{% capture c %}<i>{{ x }}</i>{% endcapture %}{{ c }}`:        "<i>" + x + "</i>",
		`{% capture c %}<i>{% endcapture %}{{ c | upcase }}`:          "&lt;I&gt;",
		`{% capture c %}<i>{% endcapture %}{% assign c = x %}{{ c }}`: x,
		`<style>@media print{p{width:100%}}</style><!-- {{ x }} -->`:  `<style>@media print{p{width:100%}}</style>`,
		`<!--[if mso]><v:rect href="{{ script }}"><![endif]-->`:       `<!--[if mso]><v:rect href="#ZgotmplZ"><![endif]-->`,
		`<!--[if !mso]><!-->a<!--<![endif]-->`:                        `<!--[if !mso]><!-->a<!--<![endif]-->`,
	} {
		mail, err := folder(t, map[string]string{"t.liquid": "a", "t.email.html.liquid": source}).Mail(Request{Name: "t", Data: data})
		require.NoError(t, err, source)
		require.Equal(t, Mail{HTML: want}, mail, source)
	}
	for source, problem := range map[string]string{
		`<a href="{{ link }}>`: "a tag, a quote or a comment that is not closed",
		`<p>{{ absent }}`:      "t.email.html.liquid needs absent",
		`{% capture c %}{{ order }}{% endcapture %}{% for i in (1..99) %}{% capture c %}{{ c }}{{ c }}{% endcapture %}{% endfor %}`: "loops too often",
	} {
		_, err := folder(t, map[string]string{"t.liquid": "a", "t.email.html.liquid": source}).Mail(Request{Name: "t", Data: data})
		requireLack(t, err, "data", problem)
	}
}

func TestHTMLIsInThePlainPartsLanguageAndNeverAnotherBrands(t *testing.T) {
	t.Parallel()
	set := folder(t, map[string]string{
		"t.liquid": "a", "t.email.liquid": "Subject: s\nen", "t.fr.email.liquid": "Subject: s\nfr", "t.de.email.liquid": "Subject: s\nde",
		"t.email.html.liquid": "en", "t.de.email.html.liquid": "de", "t.it.email.html.liquid": "it", "t.html.liquid": "a",
		"acme/t.email.html.liquid": "acme", "bolt/t.email.liquid": "Subject: s\nbolt",
	})
	for request, want := range map[[2]string]string{
		{"", ""}: "en", {"", "de-AT"}: "de", {"", "fr"}: "", {"", "it"}: "en", {"acme", ""}: "acme", {"acme", "fr"}: "", {"bolt", ""}: "",
	} {
		mail, err := set.Mail(Request{Brand: request[0], Name: "t", Locale: request[1]})
		require.NoError(t, err)
		require.Equal(t, want, mail.HTML, request)
	}
	report, err := set.Check(nil)
	require.NoError(t, err)
	require.Len(t, report.Doubts, 2)
	require.Contains(t, report.Doubts[0], "t.it.email.html.liquid is never used")
	require.Contains(t, report.Doubts[1], "t.html.liquid is never used")
}
