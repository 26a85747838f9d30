//go:build chaos

package chaos

import (
	"context"
	"math/rand/v2"
	"net/http"

	"github.com/sendonce/sendonce/internal/lifecycle"
)

// These operators are careless: they act on any notice in the right state, without reading the gateway's log.
// They never force an action, so the promises must hold all the same.

func (r *run) resolveAbsent(ctx context.Context, random *rand.Rand) {
	if id, _ := r.pick(ctx, `state = 'unconfirmed' ORDER BY last_post_at`, random); id != "" {
		r.act("resolve_absent", id+"/resolve", `{"absent": true}`, random)
	}
}

// resolveSent offers any message to the notice's phone or to another, which is seldom the right one.
func (r *run) resolveSent(ctx context.Context, random *rand.Rand) {
	id, phone := r.pick(ctx, `(state = 'unconfirmed' OR state = 'not_sent' AND reason = 'absent') ORDER BY seq DESC`, random)
	if random.IntN(2) == 0 {
		_, phone = r.pick(ctx, `state IN ('sending', 'unconfirmed') ORDER BY seq DESC`, random)
	}
	if texts := r.sim.Texts(phone); id != "" && len(texts) > 0 {
		r.act("resolve_sent", id+"/resolve", `{"message_id": "`+texts[random.IntN(len(texts))].ID+`"}`, random)
	}
}

// resend runs twice over, so that two operators often ask for the same one.
func (r *run) resend(ctx context.Context, random *rand.Rand) {
	if id, _ := r.pick(ctx, `state = 'not_sent' AND reason = 'absent' AND resent_as IS NULL ORDER BY seq`, random); id != "" {
		r.act("resend", id+"/resend", "", random)
	}
}

func (r *run) cancelInDoubt(ctx context.Context, random *rand.Rand) {
	if id, _ := r.pick(ctx, `state IN ('sending', 'unconfirmed') ORDER BY seq DESC`, random); id != "" && random.IntN(5) == 0 {
		r.mu.Lock()
		r.canceled[lifecycle.OriginalID(id)] = true
		r.mu.Unlock()
		r.act("cancel", id+"/cancel", "", random)
	}
}

// pick returns one of the first few texts that meet the condition, or nothing if there is none or Postgres is down.
func (r *run) pick(ctx context.Context, condition string, random *rand.Rand) (id, phone string) {
	_ = r.pool.QueryRow(ctx, `SELECT id, recipient FROM sendonce.entry WHERE channel = 'sms' AND seq IN (SELECT seq FROM sendonce.doubt UNION SELECT seq FROM sendonce.outcome WHERE listed_as = 'not_sent')
		 AND `+condition+` OFFSET $1 LIMIT 1`, random.IntN(3)).Scan(&id, &phone)
	return id, phone
}

func (r *run) act(name, path, body string, random *rand.Rand) {
	switch status, _ := r.call(http.MethodPost, "/v1/notices/"+path, []byte(body), random); status {
	case http.StatusOK, http.StatusCreated:
		r.count(name + "_done")
	case http.StatusConflict:
		r.count(name + "_refused")
	}
}
