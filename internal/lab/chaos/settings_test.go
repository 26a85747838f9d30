//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sendonce/sendonce/internal/lab/servicetest"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/names"
)

// sender is a number of the shop's on one gateway.
type sender struct {
	protocol simulator.Protocol
	number   string
}

// settings is what a replica starts with. It is never changed once a replica can see it.
type settings struct {
	// names has every name that the brand has had, the present one last.
	names []string
	// alone leaves the old names out, so that their notices wait.
	alone bool
	// generation counts the changes of sender.
	generation int
	environ    []string
}

func (s *settings) brand() string { return s.names[len(s.names)-1] }

// senders returns the first route's, and the spare's if the run has one.
func (r *run) senders(generation int) []sender {
	senders := []sender{{r.protocol, fmt.Sprintf("+1888555%04d", 100+generation)}}
	if r.spare {
		senders = append(senders, sender{simulator.Bird, fmt.Sprintf("+1877555%04d", 100+generation)})
	}
	return senders
}

// publish has each replica take those settings at its next start. The brand default is the environment's, and any other is the file's.
func (r *run) publish(s settings) *settings {
	senders, brands := r.senders(s.generation), slices.Clone(s.names)
	if s.environ = nil; s.alone {
		brands = []string{s.brand()}
	}
	if brands[0] == names.Default {
		brands, s.environ = brands[1:], []string{
			"SENDONCE_GATEWAY=" + string(r.protocol), "SHOPIFY_WEBHOOK_SECRET=" + shopifySecret,
			"TWILIO_ACCOUNT_SID=" + simulator.AccountSID, "TWILIO_AUTH_TOKEN=" + simulator.AuthToken, "TWILIO_BASE_URL=" + r.simURL, "TWILIO_FROM=" + senders[0].number,
			"BIRD_API_KEY=" + simulator.BirdKey, "BIRD_BASE_URL=" + r.simURL, "BIRD_FROM=" + senders[0].number,
		}
	}
	account, routes := servicetest.Account{URL: r.simURL}, []string{"main", "spare"}[:len(senders)]
	keys := map[simulator.Protocol]func(string) string{simulator.Twilio: account.Twilio, simulator.Bird: account.Bird}
	yaml := fmt.Sprintf("routes:\n  %s: {%s}\n", cappedBrand, keys[r.protocol](cappedSender))
	for i, from := range senders {
		if len(brands) > 0 {
			yaml += fmt.Sprintf("  %s: {%s}\n", routes[i], keys[from.protocol](from.number))
		}
	}
	yaml += fmt.Sprintf("brands:\n  %s: {routes: [%[1]s], daily_limit: %d}\n", cappedBrand, dailyLimit)
	for _, brand := range brands {
		yaml += fmt.Sprintf("  %s: {routes: [%s], shopify_secret: %s}\n", brand, strings.Join(routes, ", "), shopifySecret)
	}
	file := filepath.Join(r.t.TempDir(), "sendonce.yml")
	assert.NoError(r.t, os.WriteFile(file, []byte(yaml), 0o600))
	s.environ = append(s.environ, "SENDONCE_CONFIG="+file)
	r.published.Store(&s)
	return &s
}

// adopt has the shop and its customers go by settings that some replica has served with.
func (r *run) adopt(s *settings) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, from := range r.senders(s.generation) {
		if !slices.Contains(r.used[s.brand()], from) {
			r.used[s.brand()] = append(r.used[s.brand()], from)
		}
	}
	r.adopted.Store(s)
}

// rollOut restarts the replicas one by one, so that for a while they disagree.
func (r *run) rollOut(name string, next settings, random *rand.Rand) {
	r.steady.Lock()
	served := sync.OnceFunc(r.steady.Unlock)
	s := r.publish(next)
	for _, i := range random.Perm(len(r.replicas)) {
		var asked *process
		for giveUp := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
			serving := r.replicas[i].serving.Load()
			if serving != nil && serving.settings == s || !assert.True(r.t, time.Now().Before(giveUp), "replica %d does not restart", i) {
				break
			}
			if serving != nil && serving != asked {
				asked = serving
				serving.retiring.Store(true)
				_ = serving.Signal(syscall.SIGTERM) // It may have been killed meanwhile.
			}
		}
		r.adopt(s)
		served()
	}
	r.count(name)
}

func (r *run) rolledOut(s *settings) bool {
	return !slices.ContainsFunc(r.replicas[:], func(p *replica) bool {
		serving := p.serving.Load()
		return serving != nil && serving.settings != s
	})
}

// reconfigure gives the brand new senders, and then a new name with new senders again, so that nothing ties it to the old one.
// The old names' notices then wait and page, which the shop mends by putting those names back beside the new one.
func (r *run) reconfigure(ctx context.Context, random *rand.Rand) {
	// Each start and each catch-up first reads the replies to every sender that there has been, one read in four failing.
	// With ever more senders, no replica would live to post.
	if counts := r.counts(); counts["old_name_back"] >= 2 && counts["stop_to_retired"] > 0 && counts["order_under_new_name"] > 0 {
		return
	}
	s := *r.published.Load()
	s.generation++
	if r.rollOut("sender_changed", s, random); ctx.Err() != nil {
		return
	}
	s.generation++
	s.names, s.alone = append(slices.Clip(s.names), fmt.Sprint("acme-", len(s.names))), true
	r.rollOut("brand_renamed", s, random)
	sleep(ctx, between(random, time.Second, 3*time.Second))
	s.alone = false
	r.rollOut("old_name_back", s, random)
}
