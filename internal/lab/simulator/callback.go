package simulator

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Twilio's signature is HMAC-SHA1.
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrNotLoopback is Callback's error for a URL that points off this machine.
var ErrNotLoopback = errors.New("simulator: callbacks go only to loopback hosts")

func newCallbackClient() *http.Client {
	return &http.Client{
		Timeout:       15 * time.Second,
		Transport:     &http.Transport{MaxIdleConnsPerHost: callbackWorkers, IdleConnTimeout: 30 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Callback posts one signed status callback to the message's StatusCallback
// and returns the HTTP status of the answer. It does not change the message.
func (s *Simulator) Callback(messageID, status string, errorCode int) (int, error) {
	var message Message
	s.mu.Lock()
	if rec := s.byID[messageID]; rec != nil {
		message = rec.Message
		message.To = s.switches.loggedTo(message)
	}
	s.mu.Unlock()
	if message.CallbackURL == "" {
		return 0, fmt.Errorf("simulator: no message %q with a StatusCallback", messageID)
	}
	return s.postCallback(message, status, errorCode)
}

func (s *Simulator) postCallback(message Message, status string, errorCode int) (int, error) {
	form := url.Values{
		"AccountSid": {s.opts.AccountSID}, "ApiVersion": {twilioVersion},
		"MessageSid": {message.ID}, "MessageStatus": {status}, "SmsSid": {message.ID}, "SmsStatus": {status},
		"From": {message.From}, "To": {message.To},
	}
	if errorCode != 0 {
		form.Set("ErrorCode", strconv.Itoa(errorCode))
	}
	if message.MessagingServiceSID != "" {
		form.Set("MessagingServiceSid", message.MessagingServiceSID)
	}
	return s.postSigned(message.CallbackURL, form)
}

// postSigned posts the form as Twilio would, and returns the HTTP status of the answer.
func (s *Simulator) postSigned(address string, form url.Values) (int, error) {
	public, _, _ := strings.Cut(address, "#")
	target, err := s.callbackTarget(public)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(s.life, http.MethodPost, target, strings.NewReader(form.Encode()))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	request.Header.Set("X-Twilio-Signature", sign(s.opts.AuthToken, public, form))
	response, err := s.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	// Draining the body lets the connection be used again.
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxRequestBytes))
	return response.StatusCode, nil
}

// callbackTarget returns where to post. It resolves no names: anybody who can
// reach the simulator chooses the URL.
func (s *Simulator) callbackTarget(public string) (string, error) {
	s.mu.Lock()
	proxy := s.switches.callbackProxy
	s.mu.Unlock()

	target, targetErr := url.Parse(public)
	via, viaErr := url.Parse(cmp.Or(proxy, public))
	if err := errors.Join(targetErr, viaErr); err != nil {
		return "", err
	}
	if !isLoopback(via) {
		return "", ErrNotLoopback
	}
	target.Scheme, target.Host = via.Scheme, via.Host
	return target.String(), nil
}

func isLoopback(address *url.URL) bool {
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

// sign follows https://www.twilio.com/docs/usage/security#validating-requests.
func sign(authToken, publicURL string, form url.Values) string {
	mac := hmac.New(sha1.New, []byte(authToken))
	mac.Write([]byte(publicURL))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		mac.Write([]byte(name + form.Get(name)))
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
