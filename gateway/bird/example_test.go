package bird_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

// When a reply is lost, the second call looks for the message. The log lags here, so it
// then posts the same key and gets the first answer.
func Example() {
	sim := simulator.New(simulator.Options{})
	server := httptest.NewServer(sim)
	defer server.Close()
	defer sim.Close()
	sim.SetListHidden(true)
	sim.Script("+12025550142", simulator.Reset(true))

	client, err := bird.New(bird.Config{APIKey: simulator.BirdKey, From: simulator.BirdFrom, BaseURL: server.URL})
	if err != nil {
		log.Panic(err)
	}
	m := gateway.Message{Key: gateway.Key("shipped-1042-1"), To: "+12025550142", Text: "Your order 1042 has shipped."}
	_, err = client.SendOnce(context.Background(), m, nil)
	failure := gateway.Classify(err)
	fmt.Println(failure.Class)

	doubt := gateway.Doubt{Query: gateway.Query{Key: m.Key, To: m.To}, Repost: !failure.KeyVoid}
	_, err = client.SendOnce(context.Background(), m, &doubt)
	fmt.Printf("error: %v, posts: %d, texts: %d\n", err, sim.PostCount(), len(sim.Texts(m.To)))
	// Output:
	// unknown
	// error: <nil>, posts: 2, texts: 1
}
