package bird

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/sendonce/sendonce/gateway/internal/adapter"
)

const (
	workspacePath = "/v1/workspace"
	// refusalLifetime lets a permission that is granted later take effect without a restart.
	refusalLifetime = time.Hour
)

// refusedRead is Bird's refusal to name the workspace.
type refusedRead struct {
	err error
	at  time.Time
}

// Identify implements gateway.Identifier. If Bird refuses, as it does a key that may not
// read its workspace, Identify returns that error for an hour without asking again.
func (c *Client) Identify(ctx context.Context) error {
	if c.workspace.Load() != nil {
		return nil
	}
	if refused := c.workspaceRefused.Load(); refused != nil && time.Since(refused.at) < refusalLifetime {
		return refused.err
	}
	answer, err := c.wire.Get(ctx, workspacePath, c.header)
	if err != nil {
		return err
	}
	if !answer.Succeeded() {
		failure := adapter.ReadFailure(refusal(answer))
		if answer.Status/100 == 4 && answer.Status != http.StatusTooManyRequests {
			c.workspaceRefused.Store(&refusedRead{err: failure, at: time.Now()})
		}
		return failure
	}
	var workspace struct {
		ID string `json:"id"`
	}
	if json.Unmarshal(answer.Body, &workspace) != nil || !isID(workspace.ID) {
		return unreadable()
	}
	c.workspace.Store(&workspace.ID)
	return nil
}
