package console_test

import (
	"cmp"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/pgtest"
	"github.com/sendonce/sendonce/internal/lab/servicetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// visitor is someone at the console, without a browser.
type visitor struct {
	t                   testing.TB
	url, name, password string
	header              http.Header
	// jar, if set, keeps cookies from one request to the next.
	jar *cookiejar.Jar
}

func asAdmin(t *testing.T, shop *servicetest.Shop) visitor {
	return visitor{t: t, url: shop.URL, name: "admin", password: servicetest.AdminPassword}
}

func asSupport(t testing.TB, shop *servicetest.Shop) visitor {
	return visitor{t: t, url: shop.URL, name: "support", password: servicetest.SupportPassword}
}

// page is the answer after any redirects. Its text is what a reader sees.
type page struct {
	status           int
	header           http.Header
	path, html, text string
	address          string
}

var (
	blockTag = regexp.MustCompile(`</?(p|h\d|div|td|li|dt|dd|blockquote)\b[^>]*>`)
	anyTag   = regexp.MustCompile(`<[^>]*>`)
	idLink   = regexp.MustCompile(`<td class="id"><a href="/notices/([^"]+)"`)
	formTag  = regexp.MustCompile(`(?s)<form [^>]*method="post"(?: action="([^"]*)")?.*?</form>`)
	hidden   = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)
	nextLink = regexp.MustCompile(`rel="next" href="([^"]+)"`)
)

func (v visitor) do(method, path, body string) page {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.url+path, strings.NewReader(body))
	require.NoError(v.t, err)
	if v.header != nil {
		request.Header = v.header.Clone()
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(body, "{") {
		request.Header.Set("Content-Type", "application/json")
	}
	if v.name != "" {
		request.SetBasicAuth(v.name, v.password)
	}
	request.Close = true // A spare connection would hold up the service's stop.
	jar, err := cookiejar.New(nil)
	require.NoError(v.t, err)
	response, err := (&http.Client{Jar: cmp.Or(v.jar, jar)}).Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	text := html.UnescapeString(anyTag.ReplaceAllString(blockTag.ReplaceAllString(string(raw), " "), ""))
	return page{response.StatusCode, response.Header, response.Request.URL.Path, string(raw), strings.Join(strings.Fields(text), " "), response.Request.URL.RequestURI()}
}

func (v visitor) get(path string) page {
	v.t.Helper()
	return v.do(http.MethodGet, path, "")
}

func (v visitor) post(path, form string) page {
	v.t.Helper()
	return v.do(http.MethodPost, path, form)
}

// form is the page's first, as a browser would send it untouched.
func (p page) form(t *testing.T) (action, body string) {
	t.Helper()
	match := formTag.FindStringSubmatch(p.html)
	require.NotNil(t, match, p.text)
	values := url.Values{}
	for _, field := range hidden.FindAllStringSubmatch(match[0], -1) {
		values.Set(field[1], strings.ReplaceAll(html.UnescapeString(field[2]), "\n", "\r\n"))
	}
	return cmp.Or(html.UnescapeString(match[1]), p.address), values.Encode()
}

// link returns where the link that starts with those words leads.
func (p page) link(t *testing.T, words string) string {
	t.Helper()
	match := regexp.MustCompile(`href="([^"]*)"[^>]*>` + regexp.QuoteMeta(words)).FindStringSubmatch(p.html)
	require.NotNil(t, match, "no link %q in %s", words, p.text)
	return html.UnescapeString(match[1])
}

func (p page) says(t *testing.T, status int, phrases ...string) {
	t.Helper()
	require.Equal(t, status, p.status, p.text)
	for _, phrase := range phrases {
		require.Contains(t, p.text, phrase)
	}
}

func (p page) listed() (ids []string) {
	for _, match := range idLink.FindAllStringSubmatch(p.html, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func (p page) next() string {
	if match := nextLink.FindStringSubmatch(p.html); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}
