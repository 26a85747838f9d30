package explain

import "github.com/sendonce/sendonce/notice"

// Standing is a state with its reason, if it has one.
func Standing(state notice.State, reason notice.Reason) string {
	if reason == "" {
		return string(state)
	}
	return string(state) + " (" + string(reason) + ")"
}
