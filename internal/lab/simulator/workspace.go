package simulator

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
)

// WorkspaceID is what Bird's GET /v1/workspace gives for either key. It follows from
// Options.BirdKey, so a simulator with another key is another workspace.
func (s *Simulator) WorkspaceID() string {
	digest := sha256.Sum256([]byte(s.opts.BirdKey))
	return "ws_" + hex.EncodeToString(digest[:13])
}

// SetWorkspaceForbidden answers GET /v1/workspace with 403, as for a key that lacks the scope.
func (s *Simulator) SetWorkspaceForbidden(on bool) {
	s.update(func() { s.switches.workspaceForbidden = on })
}

// RevokeBirdKey answers every later request that uses the API key with 401.
func (s *Simulator) RevokeBirdKey(key string) { s.update(func() { s.revoked[key] = true }) }

func (s *Simulator) birdWorkspace(w http.ResponseWriter, r *http.Request) {
	s.serveRead(w, r, Request{Protocol: Bird, Operation: Workspace}, s.birdAuthorized(r), func() answer {
		if s.switches.workspaceForbidden {
			return refusal(Bird, 0, http.StatusForbidden)
		}
		return jsonAnswer(http.StatusOK, map[string]string{"id": s.WorkspaceID(), "name": "Simulator"})
	})
}
