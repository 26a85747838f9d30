package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hunter2")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestSecretsReadTheSameFromFiles(t *testing.T) {
	t.Parallel()
	plain := []string{"TWILIO_ACCOUNT_SID=AC1", "TWILIO_FROM=+12025550100", "SENDONCE_WEBHOOK_URL=http://127.0.0.1:1", "SENDONCE_SMTP_URL=", "SENDONCE_EMAIL_FROM=a@acme.example",
		"SENDONCE_CONFIG=" + saved(t, `tokens: {warehouse: {token: "${SENDONCE_WAREHOUSE}", may: offer}}`)}
	secrets := strings.Fields(`DATABASE_URL=postgres://shop:pw@127.0.0.1/shop TWILIO_AUTH_TOKEN=a SENDONCE_ADMIN_PASSWORD=$b#c SENDONCE_WAREHOUSE=d
		SENDONCE_WEBHOOK_SECRET=whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw SENDONCE_SMTP_URL=smtp://u:p@127.0.0.1:1`)
	want, err := Load(slices.Concat(plain, secrets), NeedDatabase|NeedGateway)
	require.NoError(t, err)

	for _, end := range []string{"", "\n", "\r\n"} {
		environ := slices.Clone(plain)
		for _, secret := range secrets {
			name, value, _ := strings.Cut(secret, "=")
			environ = append(environ, name+"_FILE="+saved(t, value+end))
		}
		got, err := Load(environ, NeedDatabase|NeedGateway)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Empty(t, Unknown(environ))
	}
}

func TestEverySecretRefusesAFileThatGivesItNoOneValue(t *testing.T) {
	t.Parallel()
	good, empty, large := saved(t, "hunter2"), saved(t, "\n"), saved(t, strings.Repeat("a", maxFileBytes+1))
	for _, section := range new(Config).sections() {
		for _, s := range section.settings {
			refusals := map[string][]string{" is not a setting: only a secret can come from a file": {s.name + "_FILE=" + good}}
			if s.secret {
				refusals = map[string][]string{
					"; unset one of them":                          {s.name + "_FILE=" + good, s.name + "=hunter2"},
					", which names a file that is empty":           {s.name + "_FILE=" + empty},
					", which names a file of more than 1 MiB":      {s.name + "_FILE=" + large},
					", which names a file that cannot be read: no": {s.name + "_FILE=" + good + ".absent"},
					", which names a file that cannot be read: is": {s.name + "_FILE=" + filepath.Dir(good)},
				}
			}
			for refusal, environ := range refusals {
				_, err := Load(append([]string{"SENDONCE_GATEWAY=" + section.gateway}, environ...), 0)
				require.ErrorContains(t, err, s.name+"_FILE"+refusal)
				require.NotContains(t, err.Error(), "hunter2")
			}
		}
	}
	_, err := Load([]string{"DATABASE_URL_FILE=" + empty}, NeedDatabase)
	require.NotContains(t, err.Error(), "is required", "one mistake is named once")
}

func TestAFilesNameThatIsNearlyASecretsIsRefused(t *testing.T) {
	t.Parallel()
	for typed, meant := range map[string]string{
		"SENDONCE_API_TOKENFILE": "SENDONCE_API_TOKEN_FILE", "SENDONCE_API_TOKEN_FIEL": "SENDONCE_API_TOKEN_FILE",
		"SENDONCE_METRIC_TOKEN_FILE": "SENDONCE_METRICS_TOKEN_FILE", "PAGER_DUTY_ROUTING_KEY_FILE": "PAGERDUTY_ROUTING_KEY_FILE",
	} {
		_, err := Load([]string{typed + "=/run/secrets/a"}, 0)
		require.ErrorContains(t, err, typed+" is not a setting, but is nearly "+meant+";")
	}
	_, err := Load([]string{"POSTGRES_PASSWORD_FILE=a", "SENDONCE_STATE_FILE=a", "SENDONCE_ENV_FILE=a", "TWILIO_AUTH_TOKEN_FILE=" + saved(t, "a"), "TWILIO_AUTH_TOKEN_2=b"}, 0)
	require.NoError(t, err)
}

func TestTheFilesOwnSecretsAreItsOwnMistakes(t *testing.T) {
	t.Parallel()
	for written, refusal := range map[string]string{
		"${KEY}": "line 1: tokens.a.token reads ${KEY}, but KEY comes from KEY_FILE, which names a file that is empty",
		"$KEY":   "names a variable without braces",
	} {
		c, err := Load([]string{"SENDONCE_CONFIG=" + saved(t, `tokens: {a: {token: "`+written+`", may: offer}}`), "KEY_FILE=" + saved(t, "")}, 0)
		require.NoError(t, err, "an operator can still pause")
		require.ErrorContains(t, c.FileError(), refusal)
	}
}
