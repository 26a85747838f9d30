package simulator

import (
	"crypto/sha256"
	"net/http"
	"time"
)

// keyEntry is what Bird remembers of an idempotency key.
type keyEntry struct {
	key       string
	digest    [sha256.Size]byte
	claimedAt time.Time
	running   bool
	stored    answer
}

// claimKey reserves a key for a request. If the key is taken it returns nil
// and the answer that a repeat gets.
func (s *Simulator) claimKey(key string, digest [sha256.Size]byte) (*keyEntry, answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	entry := s.keys[key]
	switch {
	case entry == nil || time.Since(entry.claimedAt) >= s.opts.KeyLifetime:
		entry = &keyEntry{key: key, digest: digest, claimedAt: time.Now(), running: true}
		s.keys[key] = entry
		return entry, answer{}
	case entry.digest != digest:
		return nil, birdError(http.StatusConflict, "E01005", "IdempotencyKeyReuse", "The key was used for a different request.")
	case entry.running:
		return nil, birdError(http.StatusConflict, "E01004", "RequestInProgress", "A request with this key is still running.")
	}
	replay := entry.stored
	replay.replayed = true
	return nil, replay
}

// settleKeyLocked stores the answer under a claimed key, or frees the key.
func (s *Simulator) settleKeyLocked(claim *keyEntry, reply answer, store bool) {
	switch {
	case claim == nil:
	case store:
		claim.running, claim.stored = false, reply
	case s.keys[claim.key] == claim:
		delete(s.keys, claim.key)
	}
}

// ExpireKeys makes Bird forget every key, as if KeyLifetime had passed.
func (s *Simulator) ExpireKeys() { s.update(func() { clear(s.keys) }) }
