// Package wording separates a text's words from the parts that a provider may add or replace.
// Fingerprints are made from its results and are stored, so those may never change.
package wording

import (
	"regexp"
	"strings"
)

const trialPrefix = "Sent from your Twilio trial account - "

var linkPattern = regexp.MustCompile(`(?i)https?://[^\s\p{Z}]*`)

// Prose returns the text without its links and Twilio's trial prefix.
func Prose(text string) string {
	text = strings.TrimPrefix(text, trialPrefix)
	if strings.Contains(text, "://") {
		return linkPattern.ReplaceAllString(text, "")
	}
	return text
}

// Links returns the text's links, each up to the next space.
func Links(text string) []string { return linkPattern.FindAllString(text, -1) }
