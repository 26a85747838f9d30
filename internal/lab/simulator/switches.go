package simulator

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"time"
)

// TrialPrefix starts every body on a Twilio trial account.
const TrialPrefix = "Sent from your Twilio trial account - "

// The switches act on messages old and new, for as long as they are on.
type switches struct {
	redacted, maskedNumbers, trial, smartEncoding, shortLinks bool
	listHidden, callbacksOff                                  bool
	rewrittenNumbers, workspaceForbidden                      bool
	pricesHidden, rcs                                         bool
	inboundURL, callbackProxy                                 string
	queuedPlace                                               QueuedPlace
	retention                                                 time.Duration
}

// SetRedacted makes the API show every body as empty.
func (s *Simulator) SetRedacted(on bool) { s.update(func() { s.switches.redacted = on }) }

// SetMaskedNumbers makes the API hide the last four digits of each recipient.
func (s *Simulator) SetMaskedNumbers(on bool) { s.update(func() { s.switches.maskedNumbers = on }) }

// SetTrial makes the API show TrialPrefix before every body.
func (s *Simulator) SetTrial(on bool) { s.update(func() { s.switches.trial = on }) }

// SetSmartEncoding makes the API show typographic punctuation as plain ASCII.
func (s *Simulator) SetSmartEncoding(on bool) { s.update(func() { s.switches.smartEncoding = on }) }

// SetShortenLinks makes the API show a short link in place of each link.
func (s *Simulator) SetShortenLinks(on bool) { s.update(func() { s.switches.shortLinks = on }) }

// SetRewriteNumbers makes the API show each posted +52, +54 and +55 number in its other form, with or
// without the mobile digit. A list by recipient then matches only that form. Injected messages stay as given.
func (s *Simulator) SetRewriteNumbers(on bool) { s.update(func() { s.switches.rewrittenNumbers = on }) }

// SetListHidden makes every list empty, like a log that lags. Fetches still work.
func (s *Simulator) SetListHidden(on bool) { s.update(func() { s.switches.listHidden = on }) }

// SetCallbacksOff drops the callbacks that fall due. Callback still works.
func (s *Simulator) SetCallbacksOff(off bool) { s.update(func() { s.switches.callbacksOff = off }) }

// SetCallbackProxy posts callbacks to the scheme and host of baseURL while
// signing them for the URL the client gave, as a TLS-ending proxy would.
func (s *Simulator) SetCallbackProxy(baseURL string) {
	s.update(func() { s.switches.callbackProxy = baseURL })
}

var (
	linkPattern  = regexp.MustCompile(`https?://\S+`)
	smartEncoder = strings.NewReplacer(
		"‘", "'", "’", "'", "“", `"`, "”", `"`, "«", `"`, "»", `"`, "–", "-", "—", "-", "…", "...", "\u00a0", " ")
)

// loggedTo is the number under which the log files the message.
func (sw switches) loggedTo(message Message) string {
	if sw.rewrittenNumbers && !message.Injected {
		message.To = OtherForm(message.To)
	}
	return onChannelOf(message.From, message.To)
}

// shown returns the message as the API's log shows it.
func (sw switches) shown(message Message) Message {
	if message.Direction == inbound {
		message.From = onChannelOf(message.To, message.From)
		if sw.redacted {
			message.Body = ""
		}
		return message
	}
	message.To = sw.loggedTo(message)
	if sw.smartEncoding {
		message.Body = smartEncoder.Replace(message.Body)
	}
	if sw.shortLinks {
		message.Body = linkPattern.ReplaceAllStringFunc(message.Body, func(link string) string {
			return fmt.Sprintf("https://short.example/%08x", crc32.ChecksumIEEE([]byte(link)))
		})
	}
	if sw.trial {
		message.Body = TrialPrefix + message.Body
	}
	if sw.redacted {
		message.Body = ""
	}
	if sw.maskedNumbers {
		message.To = message.To[:max(0, len(message.To)-4)] + "XXXX"
	}
	return message
}
