package ledger

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// maxQueueName is River's limit.
const maxQueueName = 64

// BrandQueue returns the queue of a brand's pending notices. The SQL function send_queue gives the same.
func BrandQueue(brand string) string {
	if brand == lifecycle.Default || brand == "" {
		return SendQueue
	}
	return SendQueue + "_" + brand
}

// QueueOf returns the queue of a pending notice. The SQL function notice_queue gives the same.
func QueueOf(brand string, hasTemplate, byEmail bool) string {
	switch queue := BrandQueue(brand); {
	case byEmail:
		return MailQueue
	case queue == SendQueue && hasTemplate:
		return TemplateQueue
	default:
		return queue
	}
}

// PendingQueueOf is QueueOf for a notice that has been read.
func PendingQueueOf(e *lifecycle.Entry) string { return QueueOf(e.Brand, e.Template != "", e.ByEmail) }

// LaneQueue returns the queue of those of a brand's pending notices that have that choice of routes.
func LaneQueue(brand string, routes []string) string {
	name := BrandQueue(brand) + "|" + strings.Join(routes, "|")
	if len(name) > maxQueueName {
		return fmt.Sprintf("%s|%.6x", BrandQueue(brand), sha256.Sum256([]byte(name)))
	}
	return name
}

// RetryQueueOf returns the queue of a notice in doubt.
func RetryQueueOf(e *lifecycle.Entry) string {
	if e.Brand == lifecycle.Default && e.Route == lifecycle.Default && e.Template == "" {
		return RetryQueue
	}
	return RoutedRetryQueue
}
