package gateway_test

import (
	"fmt"

	"github.com/sendonce/sendonce/gateway"
)

func ExampleKey() {
	key := gateway.Key("shipped-1042-1")
	fmt.Println(key)
	fmt.Println(gateway.NoticeID(key))
	// Output:
	// so1-c2hpcHBlZC0xMDQyLTE
	// shipped-1042-1 true
}

func ExampleFingerprint() {
	fmt.Println(gateway.Fingerprint("It’s shipped: https://shop.example/orders/1042"))
	fmt.Println(gateway.Fingerprint("Sent from your Twilio trial account - It's shipped: https://s.example/x"))
	// Output:
	// itsshipped
	// itsshipped
}

func ExampleClassify() {
	err := fmt.Errorf("send: %w", &gateway.Error{Class: gateway.Held, Detail: "too many requests"})
	fmt.Println(gateway.Classify(err).Class, gateway.ShouldRetry(err))
	// Output: held true
}
