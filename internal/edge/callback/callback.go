// Package callback takes the gateway's signed status callbacks into the ledger.
package callback

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/monitor/channel"
)

// Handler answers only after the ledger has committed, and with 5xx only where a repeat could help.
func Handler(reader gateway.CallbackReader, store *ledger.Ledger, health *channel.Reporter, log *zap.Logger) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		key, receipt, err := reader.ReadCallback(r)
		if errors.Is(err, gateway.ErrBadSignature) {
			// An empty request is `sendonce doctor` trying the route.
			if r.ContentLength != 0 {
				health.Failed("the signature is wrong, so SENDONCE_PUBLIC_URL or the auth token is not the one that the gateway signs with")
			}
			http.Error(w, "the signature is wrong", http.StatusForbidden)
			return
		}
		id, ok := gateway.NoticeID(key)
		if err != nil || !ok {
			health.Failed("the request is malformed, so a proxy may be altering it")
			http.Error(w, "the callback is malformed", http.StatusBadRequest)
			return
		}
		health.Worked()

		// A receipt is worth storing even if its sender has hung up.
		switch err := storeReceipt(context.WithoutCancel(r.Context()), store, id, receipt); {
		case errors.Is(err, ledger.ErrNotFound):
			http.Error(w, "no such notice", http.StatusNotFound)
			return
		case errors.Is(err, lifecycle.ErrBadReceipt):
			log.Error("a callback does not fit the ledger; run `sendonce audit`",
				zap.String("notice_id", id), zap.String("message_id", receipt.MessageID), zap.Error(err))
		case err != nil:
			log.Warn("a callback could not be stored", zap.String("notice_id", id), zap.Error(err))
			http.Error(w, "the ledger did not answer", http.StatusServiceUnavailable)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

func storeReceipt(ctx context.Context, store *ledger.Ledger, id string, receipt gateway.Receipt) error {
	if ledger.IsCanary(id) {
		return store.NoteCanaryMessage(ctx, id, receipt.MessageID)
	}
	entry, err := store.Load(ctx, id)
	if err != nil {
		return err
	}
	_, err = store.Adopt(ctx, entry, lifecycle.Evidence{Receipt: receipt, Source: lifecycle.FromCallback})
	if errors.Is(err, lifecycle.ErrSecondMessage) {
		// If the incident cannot be stored, the gateway's repeat gives it another chance.
		return cmp.Or(store.NoteSecondMessage(ctx, id, receipt.MessageID), err)
	}
	return err
}
