package simulator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"
)

const maxRequestBytes = 64 << 10

var phonePattern = regexp.MustCompile(`^\+[1-9][0-9]{6,14}$`)

// submission is a post, read from either protocol.
type submission struct {
	message Message
	// problem is the Twilio code for what is wrong with the post, if anything.
	problem int
	// digest identifies the request's bytes, for Bird's keys.
	digest [sha256.Size]byte
}

func (s *Simulator) servePost(w http.ResponseWriter, r *http.Request, sub submission) {
	message := sub.message
	post := &Request{
		Protocol: message.Protocol, Operation: Create, ArrivedAt: time.Now(),
		To: message.To, Body: message.Body, Key: r.Header.Get("Idempotency-Key"),
	}
	var arrived Request
	s.update(func() {
		s.postCount++
		s.posts[post.To] = append(s.posts[post.To], post)
		post.Number = len(s.posts[post.To])
		arrived = *post
	})

	markAborted := sync.OnceFunc(func() {
		s.update(func() { post.Aborted, post.AbortedAt = true, time.Now() })
	})
	stopWatching := context.AfterFunc(r.Context(), markAborted)

	fault := Fault{Code: sub.problem}
	if sub.problem == 0 {
		fault = s.chooseFault(arrived)
	}
	if fault.CreatesNothing && fault.Reply == ReplyNormal {
		fault.Reply = ReplyHang
	}
	if fault.Name != "" {
		s.update(func() { post.Fault = fault.Name; s.counts[fault.Name]++ })
	}

	left := r.Context().Done()
	reply, ok := s.process(sub, post, fault, left)
	if fault.StoreHangUp && reply.replayed {
		fault.Reply = ReplyNormal
	}
	ok = ok && s.pause(s.opts.Latency+fault.ReplyAfter, fault.ReplyGate, left)
	if ok && fault.Reply == ReplyHang {
		s.hang(left)
	}

	stopWatching()
	if r.Context().Err() != nil {
		markAborted()
	}
	s.update(func() { post.Done = true })
	if !ok {
		reset(w)
		return
	}
	if fault.RetryAfter > 0 {
		w.Header().Set("Retry-After", wholeSeconds(fault.RetryAfter))
	}
	reply.writeAs(fault.Reply, message.Protocol, w, r)
}

// process does the gateway's work and returns its true answer. It reports
// false if the request ended first.
func (s *Simulator) process(sub submission, post *Request, fault Fault, left <-chan struct{}) (answer, bool) {
	message := sub.message
	message.ID = newID(message.Protocol)

	// Bird looks at the key only once a request has passed its front door.
	var claim *keyEntry
	if message.Key != "" && (!fault.CreatesNothing || fault.StoreHangUp) && !s.refusedAtDoor(fault) {
		var repeat answer
		if claim, repeat = s.claimKey(message.Key, sub.digest); claim == nil {
			s.update(func() { post.Replayed = repeat.replayed })
			return repeat, true
		}
	}

	if !fault.AbortCancels {
		left = nil
	}
	if !s.pause(fault.AcceptAfter, fault.AcceptGate, left) {
		s.update(func() { s.settleKeyLocked(claim, answer{}, false) })
		return answer{}, false
	}

	var reply answer
	var created *record
	var early []callbackRun
	s.update(func() {
		message.CreatedAt = time.Now()
		s.lastCallbackURL = cmp.Or(message.CallbackURL, s.lastCallbackURL)
		fault = s.withBlockLocked(message, fault)
		if fault.refuses() {
			reply = refusalFor(message.Protocol, fault)
		} else {
			reply = s.receipt(s.shownLocked(message))
		}
		if !fault.refuses() && !fault.CreatesNothing {
			created = s.createLocked(message, fault)
			post.MessageID = message.ID
			if fault.CallbacksFirst {
				early = s.deliverLocked(created, fault)
			}
		}
		if fault.StoreHangUp {
			reply = birdError(statusHungUp, "E01036", "ClientClosedRequest", "The client closed the connection.")
		}
		stored := reply.status < 500 && !fault.Reply.isServerError() && !fault.ForgetKey
		s.settleKeyLocked(claim, reply, stored)
	})
	if created != nil && s.opts.OnMessage != nil {
		s.opts.OnMessage(message)
	}
	var sending sync.WaitGroup
	for _, run := range early {
		sending.Go(func() { s.sendRun(run) })
	}
	sending.Wait()
	return reply, true
}

func (f Fault) refuses() bool {
	return f.Code != 0 || f.Status != 0 || f.BirdCode != "" || f.BirdName != ""
}

func (s *Simulator) refusedAtDoor(fault Fault) bool {
	status := cmp.Or(fault.Status, providerErrors[fault.Code].birdStatus)
	return status == http.StatusUnauthorized || status == http.StatusTooManyRequests && !s.opts.StoreThrottles
}

func (s *Simulator) receipt(message shownMessage) answer {
	if message.Protocol == Bird {
		return jsonAnswer(http.StatusAccepted, birdView(message))
	}
	return jsonAnswer(http.StatusCreated, s.twilioView(message))
}

func (s *Simulator) hang(left <-chan struct{}) {
	select {
	case <-left:
	case <-s.life.Done():
	}
}

func wholeSeconds(d time.Duration) string { return strconv.Itoa(int(math.Ceil(d.Seconds()))) }
