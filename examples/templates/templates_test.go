package templates_test

import (
	"cmp"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/segments"
	"github.com/sendonce/sendonce/internal/templates"
)

// fromShopify is what a fulfillment gives the template.
var fromShopify = [][2]string{
	{"order", "#1042"}, {"first_name", "Sam"}, {"carrier", "USPS"},
	{"tracking_number", "9400111899223197428490"}, {"tracking_url", "https://track.example/94"},
}

// subset has the values whose bits are set, and the rest empty.
func subset(t *testing.T, bits int) (given map[string]string, data string) {
	given = map[string]string{}
	for i, value := range fromShopify {
		if given[value[0]] = ""; bits&(1<<i) != 0 {
			given[value[0]] = value[1]
		}
	}
	encoded, err := json.Marshal(given)
	require.NoError(t, err)
	return given, string(encoded)
}

func TestAnySubsetOfShopifysValuesGivesWholeSentences(t *testing.T) {
	set := templates.Open(".")
	report, err := set.Check(nil)
	require.NoError(t, err)
	require.Empty(t, append(report.Broken, report.Doubts...))
	locales := []string{"en", "fr", "de", "es", "it"}
	require.Equal(t, 2*len(locales)+1, report.Files)

	for _, locale := range locales {
		for bits := range 1 << len(fromShopify) {
			given, data := subset(t, bits)
			request := templates.Request{Name: "shipped", Locale: locale, Data: data}
			text, err := set.Text(request)
			require.NoError(t, err)
			mail, err := set.Mail(request)
			require.NoError(t, err)
			subject, body := mail.Subject, mail.Body
			require.Equal(t, locale == "en", mail.HTML != "")
			require.NotContains(t, mail.HTML, "ZgotmplZ")

			require.Regexp(t, `^\p{Lu}[^\n]*\pL( [^ ]+)*\.( [^\n]+: \S+)?$`, text)
			require.Equal(t, 1, segments.Count(text), text)
			require.NotRegexp(t, `  | [.,]|\n\n\n| \n|\b(with|par|mit|con)\.`, text+"\n"+subject+"\n"+body)
			require.Contains(t, subject, given["order"])
			for name, value := range given {
				require.Contains(t, body, value)
				require.Contains(t, cmp.Or(mail.HTML, body), value)
				if name != "tracking_number" || given["tracking_url"] == "" {
					require.Contains(t, text, value)
				}
			}
		}
	}
}

func TestTheEnglishText(t *testing.T) {
	for bits, want := range map[int]string{
		0b00000: "Your order has shipped.",
		0b01001: "Your order #1042 has shipped. Tracking number: 9400111899223197428490",
		0b11111: "Hi Sam, your order #1042 has shipped with USPS. Track it: https://track.example/94",
	} {
		_, data := subset(t, bits)
		text, err := templates.Open(".").Text(templates.Request{Name: "shipped", Data: data})
		require.NoError(t, err)
		require.Equal(t, want, text)
	}
}
