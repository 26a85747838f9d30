package rivertable

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/notice"
)

// maxQueueName is River's limit.
const maxQueueName = 64

// BrandQueue returns the queue of a brand's pending texts.
func BrandQueue(brand string) string {
	if brand == lifecycle.Default || brand == "" {
		return SendQueue
	}
	return SendQueue + "_" + brand
}

// IsBrandsOwn reports whether the queue is a lane, or that of a brand other than the default. A shop can have hundreds of those.
func IsBrandsOwn(queue string) bool {
	return strings.HasPrefix(queue, SendQueue) && queue != SendQueue
}

// QueueOf returns the queue of a pending notice. The SQL function sendonce.store gives the same.
func QueueOf(brand string, channel notice.Channel, silent bool) string {
	if silent {
		return RetryQueue
	}
	if own := lifecycle.TraitsOf(channel).Queue; own != "" {
		return own
	}
	return BrandQueue(brand)
}

// PendingQueueOf returns the queue of a notice that is pending.
func PendingQueueOf(e *lifecycle.Entry) string { return QueueOf(e.Brand, e.Channel, e.Silent()) }

// LaneQueue returns the queue of those of a brand's pending notices that have that choice of routes.
func LaneQueue(brand string, routes []string) string {
	name := BrandQueue(brand) + "|" + strings.Join(routes, "|")
	if len(name) > maxQueueName {
		return fmt.Sprintf("%s|%.6x", BrandQueue(brand), sha256.Sum256([]byte(name)))
	}
	return name
}
