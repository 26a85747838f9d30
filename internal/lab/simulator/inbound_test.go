package simulator_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/lab/simulator"
)

func (r rig) reply(in simulator.Inbound) simulator.Message {
	r.t.Helper()
	in.From = phone
	message, err := r.Reply(in)
	require.NoError(r.t, err)
	return message
}

func TestAReplyIsLoggedWhateverBecomesOfItsWebhook(t *testing.T) {
	r := start(t, simulator.Options{})
	seen := make(chan string, 8)
	shop := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body := request.PostFormValue("Body")
		if request.Header.Get("X-Twilio-Signature") == simulator.Sign(simulator.AuthToken, "http://"+request.Host+"/twilio/inbound", request.PostForm) {
			seen <- body + " to " + request.PostFormValue("To")
		}
	}))
	t.Cleanup(shop.Close)
	r.read(r.twilio("From", simulator.Sender(2), "StatusCallback", shop.URL+"/twilio/status?key=k"))

	lost := r.reply(simulator.Inbound{Body: "Lost", Lost: true})
	r.reply(simulator.Inbound{Body: "Twice", Repeats: 1})
	require.Equal(t, []string{"Twice to +15005550106", "Twice to +15005550106"}, drain(seen))

	listed := r.read(r.get(twilioPath + ".json?To=%2B15005550106")).Messages
	require.Len(t, listed, 2)
	require.Equal(t, lost.ID, listed[1].SID)
	require.Equal(t, "received", listed[1].Status)
	require.Len(t, r.Texts(phone), 1)
}

func TestTheGatewayObeysOnlyABareKeywordToThatSender(t *testing.T) {
	r := start(t, simulator.Options{})
	r.reply(simulator.Inbound{Body: "Stop please"})
	r.read(r.twilio())

	r.reply(simulator.Inbound{Body: " stop\n"})
	require.Contains(t, string(r.twilio().body), `"code":21610`)
	r.read(r.twilio("From", simulator.Sender(2)))
	r.read(r.twilio("To", otherPhone))
	r.read(r.bird("a", "Shipped"))

	r.reply(simulator.Inbound{Body: "START", Protocol: simulator.Twilio, To: simulator.From})
	r.read(r.twilio())

	r.reply(simulator.Inbound{Body: "STOP", Protocol: simulator.Bird})
	require.Contains(t, string(r.bird("b", "Shipped").body), "E12077")
	require.Len(t, r.read(r.get(birdPath+"?direction=inbound")).Data, 1)
}

func TestAServiceFailsATextAfterAStop(t *testing.T) {
	r := start(t, simulator.Options{})
	r.reply(simulator.Inbound{Body: "Arrêt", Service: simulator.MessagingServiceSID, OptOutType: "STOP"})
	r.read(r.twilio("From", "", "MessagingServiceSid", simulator.MessagingServiceSID))
	r.until(func() bool { return r.Texts(phone)[0].ErrorCode == simulator.CodeOptedOut })
	require.Empty(t, r.Received(phone))
}

func TestRepliesOverHTTP(t *testing.T) {
	r := start(t, simulator.Options{})
	send := func(body string) reply { return r.do(t.Context(), http.MethodPost, "/simulator/replies", body, nil) }
	require.Equal(t, http.StatusCreated, send("from=+1 (202) 555-0101&text=Thanks&lost=true").status)
	require.Equal(t, http.StatusCreated, send(`{"from": "+12025550101", "text": "Merci", "gateway": "bird"}`).status)
	require.Equal(t, "/?to=%2B12025550101", send("from=%2B12025550101&text=<b>Hi&page=true").header.Get("Location"))
	for body, cause := range map[string]string{
		"from=home&text=Hi": "from must", "from=12025550101": "text must", "from=12025550101&text=Hi&lost=maybe": "lost must",
		"from=12025550101&body=Hi": "unknown field", `{"body": "Hi"}`: "unknown field", "from=12025550101&text=Hi&repeats=99": "repeats must",
	} {
		got := send(body)
		require.Equal(t, http.StatusBadRequest, got.status, body)
		require.Contains(t, string(got.body), cause)
	}
	require.Len(t, r.Replies(phone), 3)
	require.Contains(t, string(r.get("/simulator/phones").body), `"body":"Merci"`)
	require.Contains(t, string(r.get("/").body), "&lt;b&gt;Hi")
}

func TestSegmentsAndLatePrices(t *testing.T) {
	r := start(t, simulator.Options{Price: "0.01", Currency: "EUR"})
	digits := func(n int) string { return strings.Repeat("1", n) }
	for body, price := range map[string]string{
		digits(160): "0.01", digits(161): "0.02", "€" + digits(159): "0.02", "é" + digits(159): "0.01", "ç" + digits(70): "0.02",
		digits(152) + "€" + digits(152): "0.03", digits(66) + "😀" + digits(66): "0.03",
	} {
		require.Equal(t, price, r.Charge(simulator.Message{Body: body}).String(), body)
	}

	r.SetPricesHidden(true)
	path := twilioPath + "/" + r.read(r.twilio("Body", digits(161))).SID + ".json"
	r.until(func() bool { return len(r.Received(phone)) == 1 })
	require.Contains(t, string(r.get(path).body), `"num_segments":"2","price":null`)
	r.SetPricesHidden(false)
	require.Contains(t, string(r.get(path).body), `"price":"-0.02000","price_unit":"EUR"`)
}
