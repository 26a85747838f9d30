package wire_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/wire"
)

// An adapter returns the client's error as it is, and classifies only the provider's answers.
func Example() {
	// This provider reads the request, and hangs up without a reply.
	provider := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	}))
	defer provider.Close()
	client := wire.New("Acme", provider.URL)
	post := func(ctx context.Context) error {
		answer, err := client.Post(ctx, "/messages", http.Header{"Content-Type": {"application/json"}},
			[]byte(`{"to": "+12025550142", "text": "Your order 1042 has shipped."}`))
		switch {
		case err != nil:
			return err
		case answer.Status == http.StatusTooManyRequests:
			return &gateway.Error{Class: gateway.Held, Fault: gateway.FaultRate, Detail: "too many requests", RetryAfter: answer.RetryAfter()}
		case !answer.Succeeded():
			return &gateway.Error{Class: gateway.Unknown, Detail: fmt.Sprintf("Acme answered HTTP %d", answer.Status)}
		}
		return nil
	}

	err := post(context.Background())
	fmt.Printf("%s: %v\n", gateway.Classify(err).Class, err)

	canceled, cancel := context.WithCancel(context.Background())
	cancel()
	err = post(canceled)
	fmt.Printf("%s: %v\n", gateway.Classify(err).Class, err)
	// Output:
	// unknown: no answer from Acme: the connection broke
	// held: could not connect to Acme: the request was canceled
}
