package gateway

import (
	"context"
	"net/http"
	"time"
)

// Reply is a text that someone sent to one of the account's senders.
type Reply struct {
	// MessageID is the same in the webhook, in its repeats and in the log.
	MessageID string
	// From is who wrote, with no prefix for the channel: usually a number in E.164, but perhaps a short code, a name or a masked number.
	From string
	// To is the sender that was written to.
	To Sender
	// Text is valid UTF-8 with no NUL. It may be empty, as for a picture.
	Text string
	// Keyword is what the provider took the text for. It is usually empty, so the text must be read too.
	Keyword Keyword
	// ReceivedAt is by the provider's clock. It is zero where the provider gives no time, as in Twilio's webhook.
	ReceivedAt time.Time
}

// Keyword is a request that a provider recognised in a reply, perhaps in a word that the shop has added.
type Keyword string

// The keywords.
const (
	KeywordStop  Keyword = "stop"
	KeywordStart Keyword = "start"
	KeywordHelp  Keyword = "help"
)

// ReplyReader is a Gateway whose provider posts each reply to a signed webhook.
type ReplyReader interface {
	// ReplyPath is the route that the provider calls, by POST or GET.
	ReplyPath() string
	// ReadReply checks the signature, and fails as CallbackReader.ReadCallback does.
	// It takes a reply to any sender of the account; see Sender.Receives.
	ReadReply(request *http.Request) (Reply, error)
	// AcknowledgeReply tells the provider that the reply is stored, and that nothing is to be sent in answer.
	AcknowledgeReply(w http.ResponseWriter)
}

// ReplyLister is a Gateway that can list replies from its provider's log.
type ReplyLister interface {
	// ReplyPage makes at most one request. It returns replies that the gateway's sender has received
	// since that time, with the newest pages first. The cursor works as in LogPager.LogPage.
	ReplyPage(ctx context.Context, since time.Time, cursor string) (replies []Reply, next string, err error)
}
