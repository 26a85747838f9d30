// Package pace measures the figures of docs/internals/sending-pace.md on the real service, in real time.
// Its tests take minutes, so they need a tag:
//
//	go test -tags pace ./internal/lab/pace -v -run Flapping   # or SpeedLimit, or Timeout
package pace
