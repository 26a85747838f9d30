package webhook

import (
	"encoding/base64"
	"strings"
)

// minKeyBytes is the least that Standard Webhooks allows.
const minKeyBytes = 24

// AnyShort reports whether one of the secrets is short enough to guess. It signs all the same.
func AnyShort(secrets ...string) bool {
	for _, secret := range secrets {
		key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_")) // The settings refuse what is not base64.
		if secret != "" && len(key) < minKeyBytes {
			return true
		}
	}
	return false
}
