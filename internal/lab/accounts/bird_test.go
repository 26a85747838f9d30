//go:build integration

package accounts

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/bird"
	"github.com/sendonce/sendonce/internal/lab/simulator"
)

func TestAccountOnBirdReplaysAKey(t *testing.T) {
	a, _ := birdAccount(t)
	first := a.post(newMessage(a.to, "."))
	require.Equal(t, first.id, a.post(first.Message).id, "a repeat of the key made another message")

	altered := first.Message
	altered.Text += " Altered."
	// A repeat is posted only if its lookup is empty, so this one looks for a key that was never used.
	_, err := a.SendOnce(a.request(), altered, &gateway.Doubt{Query: gateway.Query{Key: newMessage(a.to, "").Key, To: a.to}, Repost: true})
	require.Error(t, err, "the key was taken for another text")
	require.True(t, gateway.Classify(err).KeyVoid, err)

	// Once a later message is listed, any copy of the first would be.
	a.awaitListed(first)
	a.awaitListed(a.post(newMessage(a.to, ".")))
	messages, _ := a.readLog(first.at)
	var withKey []string
	for id, message := range messages {
		if message.Matches(first.Key, first.Text) {
			withKey = append(withKey, id)
		}
	}
	require.Equal(t, []string{first.id}, withKey)
}

func TestAccountOnBirdIsOneWorkspaceForTwoKeys(t *testing.T) {
	a, config := birdAccount(t)
	if config.APIKey = simulator.BirdSecondKey; a.sim == nil {
		if config.APIKey = variable("BIRD_SECOND_KEY"); config.APIKey == "" {
			t.Skipf("set %sBIRD_SECOND_KEY to another key of the workspace", prefix)
		}
	}
	second := a
	var err error
	second.Gateway, err = bird.New(config)
	require.NoError(t, err)
	for _, key := range []account{a, second} {
		identifier, ok := key.Gateway.(gateway.Identifier)
		require.True(t, ok)
		require.NoError(t, identifier.Identify(a.request()), "each key must be allowed to read its workspace")
	}
	require.NotEmpty(t, a.Contract().Workspace)
	require.Equal(t, a.Contract().Workspace, second.Contract().Workspace)
	second.awaitListed(a.post(newMessage(a.to, ".")))
}
