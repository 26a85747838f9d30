package bird

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBaseURLDefaultsFromTheKey(t *testing.T) {
	t.Parallel()
	config, _, err := Config{APIKey: "bk_us1_a_b", From: "Shop"}.clean()
	require.NoError(t, err)
	require.Equal(t, "https://us1.platform.bird.com", config.BaseURL)
}
