package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sendonce/sendonce/config"
)

const hash = "$2y$05$abcdefghijklmnopqrstuu5s2v8.iXieOjg/.AySBTTZIIVFJeBui"

const wholeFile = `routes:
  main:
    gateway: twilio
    account_sid: AC1
    auth_token: ${MAIN_TOKEN}
    from: +12025550100
    rate: 3
    countries: [NO, us]
  Spare: {gateway: bird, api_key: "bk_eu1_${MAIN_TOKEN}", from: 01234, base_url: "http://127.0.0.1:1/"}
brands:
  "Acme ": {routes: [main, SPARE]}
tokens:
  warehouse: {token: "${SENDONCE_WAREHOUSE}", may: [offer, read], brands: Acme}
users:
  night-desk: {role: support, password_hash: ` + hash + `}
`

const awkward = `hunter2: [a, "b"] # ${MAIN_TOKEN} *x`

func withFile(t *testing.T, text string, more ...string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sendonce.yml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return append([]string{"SENDONCE_CONFIG=" + path, "MAIN_TOKEN=hunter2", "SENDONCE_WAREHOUSE=" + awkward}, more...)
}

var envGateway = []string{"TWILIO_ACCOUNT_SID=AC2", "TWILIO_AUTH_TOKEN=other", "TWILIO_FROM=+12025550109"}

func TestTheFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(wholeFile)
	require.NoError(t, err)
	for _, text := range []string{
		wholeFile, "\ufeff" + wholeFile, strings.ReplaceAll(wholeFile, "\n", "\r\n"), utf16,
		"---\n" + wholeFile + "---\n", strings.ReplaceAll(wholeFile, ": ", ":\t"),
	} {
		environ := withFile(t, text)
		got, err := config.Load(environ, config.NeedGateway)
		require.NoError(t, err)
		require.Equal(t, []config.Route{{
			Name: "main", Gateway: "twilio", Rate: 3, Countries: []string{"NO", "US"},
			Twilio: config.Twilio{AccountSID: "AC1", AuthToken: "hunter2", From: "+12025550100", BaseURL: "https://api.twilio.com"},
		}, {
			Name: "spare", Gateway: "bird", Bird: config.Bird{APIKey: "bk_eu1_hunter2", From: "01234", BaseURL: "http://127.0.0.1:1"},
		}}, got.Routes)
		require.Equal(t, []config.Brand{{Name: "acme", Routes: []string{"main", "spare"}}}, got.Brands)
		require.Equal(t, []config.Token{{Name: "warehouse", Secret: awkward, May: []config.Right{"offer", "read"}, Brands: []string{"acme"}}}, got.Tokens)
		require.Equal(t, []config.User{{Name: "night-desk", Role: "support", PasswordHash: hash}}, got.Users)
		if text != utf16 {
			require.Empty(t, config.Unknown(environ))
		}
	}
}

func TestAMistakeInTheFileNamesItsKeyAndLineAndNoSecret(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ old, typed, want string }{
		{"brands:\n", "brand:\n", "line 10: brand is not a key here"},
		{"rate: 3", "rat: 3", "line 7: routes.main.rat is not a key here; the keys are gateway, account_sid"},
		{"rate: 3", "auth_token: hunter2", "line 7: routes.main.auth_token is given twice; the first is on line 5"},
		{"Spare:", "MAIN:", "line 9: routes.main is given twice"},
		{"Spare:", "a--b:", "line 9: routes.a--b is not a valid name"},
		{"Spare:", strings.Repeat("a", 41) + ":", "is not a valid name"},
		{"${MAIN_TOKEN}", "${NONE}", "line 5: routes.main.auth_token reads ${NONE}, which is unset"},
		{"${MAIN_TOKEN}", "${MAIN_TOKEN:-hunter2}", "line 5: routes.main.auth_token has a ${"},
		{`"${SENDONCE_WAREHOUSE}"`, "$SENDONCE_WAREHOUSE", "line 13: tokens.warehouse.token names a variable without braces"},
		{"${MAIN_TOKEN}", "hunter2!", "line 5: routes.main.auth_token must hold only letters and digits"},
		{"${MAIN_TOKEN}", "*hunter2", "line 5: a value starts with *"},
		{"${MAIN_TOKEN}", "!hunter2 x", "line 5: routes.main.auth_token starts with !"},
		{"${MAIN_TOKEN}", "[hunter2]", "line 5: routes.main.auth_token must be plain text"},
		{"${MAIN_TOKEN}", "hunter2: x", "is not valid YAML: line 5"},
		{"    from: +12025550100\n", "", "line 2: routes.main is incomplete: from is required, such as +12025550100, or else messaging_service_sid"},
		{"    gateway: twilio\n", "", "line 2: routes.main needs the key gateway"},
		{"gateway: bird", "gateway: pigeon", "line 9: routes.spare.gateway must be twilio or bird"},
		{"from: 01234", "account_sid: AC1", "line 9: routes.spare.account_sid is not a key here"},
		{"rate: 3", "rate: -3", "line 7: routes.main.rate must be a number of segments"},
		{"[NO, us]", "[USA]", "line 8: routes.main.countries is wrong at entry 1"},
		{"[NO, us]", "[]", "line 8: routes.main.countries is empty"},
		{"    rate", "\trate", "line 7: is indented with a tab"},
		{"    rate", "\u00a0\u00a0  rate", "line 7: has a no-break space"},
		{"rate: 3", "rate:\u00a03", "line 7: has a no-break space"},
		{"rate: 3", "rate: 3\u202f# a second", "line 7: has a no-break space"},
		{`"Acme ": {`, "\"Acme \":\u00a0{", "line 11: has a no-break space"},
		{"[main, SPARE]", "[main, spar]", "line 11: brands.acme.routes lists spar, which is not among the routes: main, spare"},
		{"[main, SPARE]", "[default]", "line 11: brands.acme.routes lists default, which is not among"},
		{"[main, SPARE]", "[main, main]", "line 11: brands.acme.routes lists main twice"},
		{"[main, SPARE]", "[]", "line 11: brands.acme.routes is empty"},
		{"{routes: [main, SPARE]}", "", "line 11: brands.acme needs the key routes"},
		{"{routes: [main, SPARE]}", "&a {<<: [*a, *a]}", "line 11: brands.acme has a merge key"},
		{"SPARE]", "SPARE], email_from: hunter2", "line 11: brands.acme.email_from must be one email address"},
		{"SPARE]", "SPARE], shopify_secret: ''", "line 11: brands.acme.shopify_secret is empty"},
		{"Spare:", "Email:", "line 9: routes.email is the name under which mail is counted"},
		{`  "Acme ": {routes: [main, SPARE]}`, "", "line 1: the file has routes and no brands"},
		{`"${SENDONCE_WAREHOUSE}"`, "${SENDONCE_WAREHOUSE}", "line 13: inside { } or [ ], a ${NAME} needs quotes"},
		{`token: "${SENDONCE_WAREHOUSE}"`, "token:hunter2", "line 13: tokens.warehouse has, at column 15, something"},
		{`"${SENDONCE_WAREHOUSE}"`, "abc,hunter2", "line 13: tokens.warehouse has, at column"},
		{`"${SENDONCE_WAREHOUSE}"`, "api-hunter2", "line 13: tokens.warehouse.token must differ from SENDONCE_API_TOKEN"},
		{"users:", "  second: {token: '${SENDONCE_WAREHOUSE}', may: act}\nusers:", "line 14: tokens.second.token must differ from the token of warehouse"},
		{"[offer, read]", "[write]", "line 13: tokens.warehouse.may lists write, which is not among the rights"},
		{"may: [offer, read], ", "", "line 13: tokens.warehouse needs the key may"},
		{"brands: Acme", "brands: []", "line 13: tokens.warehouse.brands is empty"},
		{"brands: Acme", "brands: [acne]", "line 13: tokens.warehouse.brands lists acne"},
		{"role: support", "role: root", "line 15: users.night-desk.role must be admin or support"},
		{hash, "hunter2", "line 15: users.night-desk.password_hash must be a bcrypt hash"},
		{"$05$", "$31$", "line 15: users.night-desk.password_hash must be a bcrypt hash"},
		{"night-desk", "admin", "line 15: users.admin is also the user of SENDONCE_ADMIN_PASSWORD"},
		{"users:", "---\nusers:", "line 14: a second YAML document"},
		{wholeFile, "", "is empty"},
		{wholeFile, "\ufeff# nothing yet\r\n", "is empty"},
		{wholeFile, "hunter2", "line 1: the file must hold keys"},
		{wholeFile, strings.Repeat("#", 1<<20+1), "more than 1 MiB"},
	} {
		require.Contains(t, wholeFile, c.old)
		environ := withFile(t, strings.Replace(wholeFile, c.old, c.typed, 1), "SENDONCE_API_TOKEN=api-hunter2", "SENDONCE_ADMIN_PASSWORD=x")
		_, err := config.Load(environ, config.NeedGateway)
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), "hunter2")
		require.NotContains(t, err.Error(), "TWILIO_")

		_, err = config.Load(environ, 0)
		require.NoError(t, err, "an operator can always pause")
	}
}

func TestAFileThatCannotBeReadIsPutOffWithoutAGateway(t *testing.T) {
	t.Parallel()
	environ := []string{"SENDONCE_CONFIG=" + filepath.Join(t.TempDir(), "none.yml")}
	_, err := config.Load(environ, config.NeedGateway)
	require.ErrorContains(t, err, "SENDONCE_CONFIG names a file that cannot be read: no such file")
	got, putOff := config.Load(environ, 0)
	require.NoError(t, putOff)
	require.Equal(t, err, got.FileError())
}

func TestTheEnvironmentsGatewayIsOptionalBesideRoutes(t *testing.T) {
	t.Parallel()
	present := func(text string, more ...string) bool {
		got, err := config.Load(withFile(t, text, more...), config.NeedGateway)
		require.NoError(t, err)
		_, present := got.DefaultRoute()
		return present
	}
	require.False(t, present(wholeFile))
	require.True(t, present(strings.Replace(wholeFile, "brands:\n", "brands:\n  default: {routes: [default, spare]}\n", 1), envGateway...))
	readsSettings := strings.NewReplacer("AC1", "${TWILIO_ACCOUNT_SID}", "MAIN_TOKEN", "TWILIO_AUTH_TOKEN").Replace(wholeFile)
	require.False(t, present(readsSettings, envGateway[:2]...))
	require.True(t, present(readsSettings, envGateway...))

	for want, environ := range map[string][]string{
		"TWILIO_FROM is required":        withFile(t, wholeFile, envGateway[:2]...),
		"TWILIO_ACCOUNT_SID is required": withFile(t, "tokens: {a: {token: b, may: read}}"),
		"line 9: routes.default is also": withFile(t, strings.Replace(wholeFile, "Spare:", "default:", 1), envGateway...),
	} {
		_, err := config.Load(environ, config.NeedGateway)
		require.ErrorContains(t, err, want)
	}
}

func TestRoutesShareSettingsByAnchorAndNeedNoBrand(t *testing.T) {
	t.Parallel()
	got, err := config.Load(withFile(t, `routes:
  us: &account {gateway: twilio, account_sid: AC1, auth_token: a, from: "+12025550100"}
  retired: {from: Acme, <<: *account}
brands: {acme: {routes: us}}`), config.NeedGateway)
	require.NoError(t, err)
	require.Equal(t, config.Twilio{AccountSID: "AC1", AuthToken: "a", From: "Acme", BaseURL: "https://api.twilio.com"}, got.Routes[1].Twilio)
}

func TestANoBreakSpaceThatKeepsTheFilesShapeWorks(t *testing.T) {
	t.Parallel()
	file := strings.ReplaceAll("brands: # note:~x\n  acme~: {routes: [~default],~email_from: 'Acme:~Shop <a@acme.example>'}", "~", "\u00a0")
	got, err := config.Load(withFile(t, file, envGateway...), config.NeedGateway)
	require.NoError(t, err)
	require.Equal(t, "acme", got.Brands[0].Name)
	require.Contains(t, got.Brands[0].EmailFrom, "Acme:\u00a0Shop")
}

func TestABrandHasItsOwnSenderOfMailAndShopifySecret(t *testing.T) {
	t.Parallel()
	const file = `brands:
  acme: {routes: default, email_from: Acme <orders@acme.example>, shopify_secret: "${MAIN_TOKEN}"}
  default: {routes: default}`
	more := append([]string{"SHOPIFY_WEBHOOK_SECRET=other", "SENDONCE_SMTP_URL=smtp://127.0.0.1:1"}, envGateway...)
	got, err := config.Load(withFile(t, file, more...), config.NeedGateway)
	require.NoError(t, err)
	require.Equal(t, "Acme <orders@acme.example>", got.Brands[0].EmailFrom)
	require.Equal(t, map[string]string{"acme": "hunter2", "default": "other"}, got.ShopifySecrets())

	_, err = config.Load(withFile(t, "brands: {default: {routes: default, shopify_secret: hunter2}}", more...), config.NeedGateway)
	require.ErrorContains(t, err, "brands.default.shopify_secret differs from SHOPIFY_WEBHOOK_SECRET")
}
