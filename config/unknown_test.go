package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/config"
)

func TestANameThatIsNearlyASettingsIsRefused(t *testing.T) {
	t.Parallel()
	for typed, meant := range map[string]string{
		"SENDONCE_ONLYTO": "SENDONCE_ONLY_TO", "SENDONCE_ONLY": "SENDONCE_ONLY_TO", "sendonce_only_to": "SENDONCE_ONLY_TO",
		"SEND_ONCE_ONLY_TO": "SENDONCE_ONLY_TO", "SENDONE_ONLY_TO": "SENDONCE_ONLY_TO", "SENDONCE_OLNY_TOO": "SENDONCE_ONLY_TO",
		"SENDONCE_COUNTRY": "SENDONCE_COUNTRIES", "SENDONCE_TIMEZONE": "SENDONCE_TIME_ZONE", "SENDONCE_RAET": "SENDONCE_RATE",
		"TWILIO_BASEURL": "TWILIO_BASE_URL", "PAGER_DUTY_ROUTING_KEY": "PAGERDUTY_ROUTING_KEY",
	} {
		_, err := config.Load([]string{typed + "=+12025550142"}, 0)
		require.ErrorContains(t, err, typed+" is not a setting, but is nearly "+meant+";")
		require.NotContains(t, err.Error(), "0142")
	}
}

func TestOtherProgramsNamesPass(t *testing.T) {
	t.Parallel()
	environ := []string{"TWILIO_FROM=+12025550100", "TWILIO_FROM_2=a", "SENDONCE_ONLYTO="}
	for name := range strings.FieldsSeq(`SENDONCE_NAME SENDONCE_DIR SENDONCE_URL SENDONCE_TOKEN SENDONCE_VERSION SENDONCE_IMAGE DATABASE_URL_RO PATH`) {
		environ = append(environ, name+"=a")
	}
	// Kubernetes sets these for each Service in the namespace.
	for _, service := range []string{"SENDONCE", "SENDONCE_API", "SENDONCE_METRICS", "SENDONCE_ADMIN", "SENDONCE_SMTP", "SENDONCE_GATEWAY", "SENDONCE_DB"} {
		for suffix := range strings.FieldsSeq(`PORT SERVICE_HOST SERVICE_PORT SERVICE_PORT_HTTP PORT_8080_TCP PORT_8080_TCP_ADDR PORT_8080_TCP_PORT PORT_8080_TCP_PROTO`) {
			environ = append(environ, service+"_"+suffix+"=tcp://10.0.0.1:8080")
		}
	}
	_, err := config.Load(environ, 0)
	require.NoError(t, err)
}

func TestStopWordsAreTrimmedEntries(t *testing.T) {
	t.Parallel()
	require.Empty(t, mustLoad(t).StopWords)
	require.Equal(t, []string{"basta", "Não quero mais"}, mustLoad(t, "SENDONCE_STOP_WORDS= basta ,, Não quero mais,").StopWords)
}
