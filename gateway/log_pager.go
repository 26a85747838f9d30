package gateway

import (
	"context"
	"time"
)

// LogPager is a Gateway whose log can be read a page at a time, which tells the status and the price of many messages in one request.
// The reconciler waits for late prices only on a gateway that is one.
type LogPager interface {
	// LogPage makes one request. It returns outbound messages of the account that were created since that time,
	// with the newest pages first. The cursor is empty for the first page, and else the last call's next, with the
	// same from and since. A page may be empty; only an empty next ends the read. A read can miss or repeat a message
	// that is queued or has just left the queue, so it never shows that one is absent.
	// If from is not empty, only the messages with that Sender.From are wanted. A gateway that cannot select them may return all.
	LogPage(ctx context.Context, from string, since time.Time, cursor string) (messages []Logged, next string, err error)
}
