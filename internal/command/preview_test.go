package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/ops/doctor"
	"github.com/sendonce/sendonce/internal/ops/preview"
)

func templateFolder(t *testing.T, files map[string]string) shell {
	dir := t.TempDir()
	for name, source := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o644))
	}
	return shell{t: t, env: []string{"SENDONCE_TEMPLATES=" + dir}}
}

func TestPreviewOfAPlainTextNeedsNoSettings(t *testing.T) {
	t.Parallel()
	sh := shell{t: t}
	text := "It’s on its way\u00a0" + strings.Repeat("a", 60)
	out := sh.ok("preview", "--text", text)
	for _, want := range []string{text, "UCS-2", "Segments    2", "U+2019  ’  right single quotation mark", "no-break space", "would take 1 segment."} {
		require.Contains(t, out, want)
	}
	require.JSONEq(t, `{"text": "€5", "characters": 2, "encoding": "GSM-7", "segments": 1, "segments_without": 1,
		"dearer": [{"character": "€", "code": "U+20AC", "name": "euro sign"}]}`, sh.ok("preview", "--text", "€5", "--json"))
	require.Contains(t, sh.ok("preview", "--text", "a\tb"), "tab\n")
	require.NotContains(t, sh.ok("preview", "--text", "a\x1b[2Jb"), "\x1b")

	sh.fails("longer than 1,600", "preview", "--text", strings.Repeat("a", 1601))
	sh.fails("one template's name", "preview")
	sh.fails("only one of them", "preview", "shipped", "--text", "a")
	sh.fails("SENDONCE_TEMPLATES is not set", "preview", "shipped")
}

func TestPreviewWritesAMailsHTMLToAFile(t *testing.T) {
	t.Parallel()
	sh := templateFolder(t, map[string]string{"shipped.liquid": "Order {{ order }}", "shipped.email.html.liquid": "<b>{{ order }}</b>"})
	path := filepath.Join(t.TempDir(), "mail.html")
	require.Contains(t, sh.ok("preview", "shipped", "--data", `{"order": "<7>"}`, "--html", path), "Subject: Order <7>\n")
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, "\ufeff<b>&lt;7&gt;</b>\n", string(written))
	sh.fails("has no HTML part", "preview", "--text", "a", "--html", path)
}

func TestPreviewOfATemplate(t *testing.T) {
	t.Parallel()
	sh := templateFolder(t, map[string]string{
		"shipped.liquid": "Order {{ order }}\n", "acme/shipped.fr.liquid": "Commande {{ order }}", "acme/shipped.email.liquid": "Subject: Acme {{ order }}\nHello",
	})
	const data = `{"order": 9400111899223197428490}`
	text := decoded[preview.Text](t, sh.ok("preview", "--template", "shipped", "--data", data, "--brand", "Acme", "--locale", "fr_CA", "--json"))
	require.Equal(t, "Commande 9400111899223197428490", text.Text)
	require.Equal(t, "acme/shipped.fr.liquid", text.File)

	require.Equal(t, preview.Mail{File: "acme/shipped.email.liquid", Subject: "Acme 9400111899223197428490", Body: "Hello"},
		decoded[preview.Mail](t, sh.ok("preview", "shipped", "--data", data, "--brand", "acme", "--mail", "--json")))
	require.Contains(t, sh.ok("preview", "shipped", "--data", `{"order": 7}`, "--mail"), "Subject: Order 7\n\nOrder 7\n")

	sh.fails("needs order, which is missing or empty", "preview", "shipped")
	sh.fails("must be a JSON object", "preview", "shipped", "--data", "order=1")
	sh.fails("no file late.liquid", "preview", "late")
}

func TestDoctorChecksEveryTemplate(t *testing.T) {
	t.Parallel()
	check := func(sh shell, verdict doctor.Verdict, detail string) {
		t.Helper()
		checks := doctor.Run(t.Context(), sh.env)
		found := checks[slices.IndexFunc(checks, func(c doctor.Check) bool { return c.Name == "templates" })]
		require.Equal(t, verdict, found.Verdict, found.Detail)
		require.Contains(t, found.Detail, detail)
	}
	check(templateFolder(t, map[string]string{"shipped.liquid": "a", "shipped.fr.liquid": "b"}), doctor.OK, "2 checked")
	check(templateFolder(t, map[string]string{"shipped.liquid": "a", "shipped.french.liquid": "b"}), doctor.Warn, "shipped.french.liquid is never used")
	check(templateFolder(t, map[string]string{"shipped.liquid": "a", "acme/shipped.de.liquid": "\n{{ order"}), doctor.Fail, "acme/shipped.de.liquid is broken at line 2")
	check(shell{env: []string{"SENDONCE_TEMPLATES=" + filepath.Join(t.TempDir(), "gone")}}, doctor.Fail, "no such file")
}
