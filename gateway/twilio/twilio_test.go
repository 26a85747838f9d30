package twilio_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/canned"
	"github.com/sendonce/sendonce/gateway/twilio"
)

const (
	accountSID = "AC00000000000000000000000000000001"
	authToken  = "testtoken"
	sid        = "SM00000000000000000000000000000001"
	created    = `{"sid": "` + sid + `", "status": "queued"}`
)

var message = gateway.Message{Key: gateway.Key("shipped-1042-1"), To: "+12025550142", Text: "Your order 1042 has shipped."}

func settings(baseURL string) twilio.Config {
	return twilio.Config{AccountSID: accountSID, AuthToken: authToken, From: "+12025550100", BaseURL: baseURL}
}

func newClient(t testing.TB, config twilio.Config) *twilio.Client {
	t.Helper()
	if config.BaseURL == "" {
		config.BaseURL = canned.RefusingURL(t)
	}
	client, err := twilio.New(config)
	require.NoError(t, err)
	return client
}

func serve(t testing.TB, answers ...http.HandlerFunc) (*twilio.Client, *canned.Server) {
	t.Helper()
	server := canned.Serve(t, answers...)
	return newClient(t, settings(server.URL)), server
}

// refuse answers as Twilio does, quoting the number, and with a status in the body that must not be believed.
func refuse(status, code int, headers ...string) http.HandlerFunc {
	return canned.Answer(status, fmt.Sprintf(`{"code": %d, "message": "No: %s", "status": 400}`, code, message.To), headers...)
}

func TestNewNamesEveryMistake(t *testing.T) {
	t.Parallel()
	_, err := twilio.New(twilio.Config{
		AccountSID: "SK1", AuthToken: `"hunter2"`, APIKey: "SK1", BaseURL: "api.twilio.com", PublicURL: "https://u:hunter2@shop.example",
	})
	for _, mistake := range []string{"account SID", "auth token", "its secret", "From number", "base URL", "public URL"} {
		require.ErrorContains(t, err, mistake)
	}
	require.NotContains(t, err.Error(), "hunter2")

	_, err = twilio.New(twilio.Config{AccountSID: accountSID, MessagingServiceSID: "+12025550100", PublicURL: "https://shop.example/?a"})
	for _, mistake := range []string{"an auth token or an API key", "start with MG", "public URL"} {
		require.ErrorContains(t, err, mistake)
	}
}

func TestSettingsAsSavedEqualCleanOnes(t *testing.T) {
	t.Parallel()
	clean, server := serve(t, canned.Answer(201, created))
	saved := newClient(t, twilio.Config{
		AccountSID: " " + accountSID, AuthToken: authToken + "\r\n", From: "+1 (202) 555-0100\n", BaseURL: server.URL + "/ ",
	})
	for _, client := range []*twilio.Client{clean, saved} {
		_, err := client.SendOnce(t.Context(), message, nil)
		require.NoError(t, err)
	}
	require.Equal(t, server.Requests()[0], server.Requests()[1])
	require.Equal(t, clean.Contract(), saved.Contract())
}

func TestAccountSurvivesCredentialsButNotRegions(t *testing.T) {
	t.Parallel()
	for baseURL, want := range map[string]string{
		"":                                   accountSID,
		"https://api.ashburn.us1.twilio.com": accountSID,
		"https://api.dublin.ie1.twilio.com/": accountSID + "@ie1",
		"https://api.us1.twilio.com":         accountSID,
	} {
		client, err := twilio.New(twilio.Config{AccountSID: accountSID, APIKey: "SK1", APISecret: "s", From: "Shop", BaseURL: baseURL})
		require.NoError(t, err)
		require.Equal(t, gateway.Contract{
			Name: "twilio", Account: want, RewrittenPrefixes: []string{"+52", "+54", "+55"}, Sender: gateway.Sender{From: "Shop"},
		}, client.Contract())
	}
}

func TestRetiredHostIsRefused(t *testing.T) {
	t.Parallel()
	for _, baseURL := range []string{"https://api.ie1.twilio.com", "https://API.AU1.twilio.com:443/"} {
		_, err := twilio.New(settings(baseURL))
		require.ErrorContains(t, err, "https://api.dublin.ie1.twilio.com", baseURL)
	}
}

func TestMessagingServiceGivenAsFromIsAService(t *testing.T) {
	t.Parallel()
	config := settings("")
	config.From = "MG00000000000000000000000000000001"
	require.Equal(t, gateway.Sender{Service: config.From}, newClient(t, config).Contract().Sender)
}

func TestSDKEnvironmentDoesNotMoveRequests(t *testing.T) {
	t.Setenv("TWILIO_EDGE", "dublin")
	t.Setenv("TWILIO_REGION", "ie1")
	client, server := serve(t, canned.Answer(201, created))
	_, err := client.SendOnce(t.Context(), message, nil)
	require.NoError(t, err)
	require.Equal(t, "/2010-04-01/Accounts/"+accountSID+"/Messages.json", server.Requests()[0].URL.String())
}
