package twilio_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/twilio"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// When a reply is lost, the second call finds the message in Twilio's log.
func Example() {
	sim := simulator.New(simulator.Options{})
	server := httptest.NewServer(sim)
	defer server.Close()
	defer sim.Close()
	sim.Script("+12025550142", simulator.Reset(true))

	client, err := twilio.New(twilio.Config{
		AccountSID: simulator.AccountSID, AuthToken: simulator.AuthToken, From: simulator.From, BaseURL: server.URL,
	})
	if err != nil {
		log.Panic(err)
	}
	m := gateway.Message{Key: gateway.Key("shipped-1042-1"), To: "+12025550142", Text: "Your order 1042 has shipped."}
	posted := time.Now()
	_, err = client.SendOnce(context.Background(), m, nil)
	fmt.Println(gateway.Classify(err).Class)

	doubt := gateway.Doubt{Query: gateway.Query{Key: m.Key, To: m.To, Text: m.Text, FirstPost: posted, LastPost: posted}}
	_, err = client.SendOnce(context.Background(), m, &doubt)
	fmt.Printf("error: %v, posts: %d, texts: %d\n", err, sim.PostCount(), len(sim.Texts(m.To)))
	// Output:
	// unknown
	// error: <nil>, posts: 1, texts: 1
}
