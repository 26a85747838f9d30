package console

import (
	"context"
	"net/http"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/internal/home"
	"github.com/sendonce/sendonce/internal/parse"
	"github.com/sendonce/sendonce/notice"
)

// bannerTimeout is short, because the runbook must open while the database hangs.
const bannerTimeout = 3 * time.Second

// homeBanner is what every page says of a catch-up or a move.
type homeBanner struct {
	home.Progress
	Unread bool
}

func (b homeBanner) HasMoved() bool { return b.Halt == notice.WaitMoved }

type homeKey struct{}

// withHome puts the store in the request's context, so that frameFor can read the banner. A request that shows no page then makes no query.
func (c *console) withHome(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), homeKey{}, home.Of(c.Ledger)))
}

func readBanner(r *http.Request) homeBanner {
	store, found := r.Context().Value(homeKey{}).(home.Store)
	if !found {
		return homeBanner{}
	}
	ctx, cancel := context.WithTimeout(r.Context(), bannerTimeout)
	defer cancel()
	progress, err := store.Progress(ctx)
	if err != nil {
		return homeBanner{Unread: true}
	}
	return homeBanner{Progress: progress}
}

func (c *console) askDeclare(page, title string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		frame := frameFor(w, r, title, "")
		if frame.Home.Unread {
			return errUnread
		}
		return render(w, http.StatusOK, page, frame)
	}
}

func (c *console) declare(isCopy bool) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		again := func(why string) error { return redirect(w, r, r.URL.Path, flash{refused, why}) }
		word := home.Real{By: operatorName(r), NothingLost: r.PostForm.Get("nothing_lost") == "true"}
		if typed := strings.TrimSpace(r.PostForm.Get("since")); typed != "" {
			var err error
			switch word.Since, err = parse.Flags.Time(typed, time.Now()); {
			case err != nil:
				return again("That time could not be read. Write it like 2026-03-01T14:30Z, or as an age such as 6h.")
			case word.Since.After(time.Now()):
				return again("That time is in the future.")
			case word.NothingLost:
				return again("Either give a time to catch up from, or skip the catch-up.")
			}
		}
		// An old form must not cancel the backlog of a ledger that someone has since called the real one.
		standing, err := home.Of(c.Ledger).Standing(r.Context())
		if err != nil {
			return err
		}
		if standing.Halt == "" || string(standing.Halt) != r.PostForm.Get("halt") {
			return redirect(w, r, "/", flash{refused, "The ledger no longer stands as it did when you were asked."})
		}
		said, err := c.Actions.Declare(r.Context(), isCopy, word)
		if err != nil {
			return refuse(w, r, "/", err)
		}
		c.Log.Info("an operator acted", zap.String("action", "declare"), zap.Bool("copy", isCopy), zap.String("by", word.By))
		return redirect(w, r, "/", flash{done, strings.ReplaceAll(said, "`", "")})
	}
}
