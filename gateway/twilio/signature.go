package twilio

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/gateway"
)

// maxCallback is many times the size of a real callback, and holds the longest reply with every character escaped.
const maxCallback = 64 << 10

// signer checks signatures as twilio-go's validator does, at a fifth of its cost. Every text brings two or three.
type signer struct {
	token []byte
	// bases are the public URL with and without its port, because Twilio may sign either.
	bases []string
}

func newSigner(token, publicURL string) signer {
	s := signer{[]byte(token), []string{publicURL}}
	if other, err := url.Parse(publicURL); err == nil {
		switch port := other.Port(); {
		case port != "":
			other.Host = strings.TrimSuffix(other.Host, ":"+port)
		case other.Scheme == "https":
			other.Host += ":443"
		default:
			other.Host += ":80"
		}
		s.bases = append(s.bases, other.String())
	}
	return s
}

// signed reports whether the signature is that of a request to the target, a path and its query, with those fields.
func (s signer) signed(signature, target string, fields url.Values) bool {
	names := slices.AppendSeq(make([]string, 0, len(fields)), maps.Keys(fields))
	slices.Sort(names)
	return slices.ContainsFunc(s.bases, func(base string) bool {
		message := append(append(make([]byte, 0, 512), base...), target...)
		for _, name := range names {
			message = append(append(message, name...), fields.Get(name)...)
		}
		mac := hmac.New(sha1.New, s.token)
		mac.Write(message)
		return hmac.Equal(base64.StdEncoding.AppendEncode(nil, mac.Sum(message[:0])), []byte(signature))
	})
}

// signedForm returns the fields of a request to that path, if Twilio signed them for this account.
func (c *Client) signedForm(request *http.Request, path string) (url.Values, error) {
	signature := request.Header.Get("X-Twilio-Signature")
	if signature == "" {
		return nil, gateway.ErrBadSignature
	}
	form, err := readForm(request)
	if err != nil {
		return nil, err
	}
	if form.Has("AccountSid") && form.Get("AccountSid") != c.accountSID {
		return nil, gateway.ErrOtherAccount
	}
	if c.publicURL == "" {
		return nil, fmt.Errorf("%w: callbacks need a public URL and an auth token", gateway.ErrBadSignature)
	}
	// Twilio signed the public URL. Behind a proxy the request's own differs from it.
	target, signedFields := path, form
	if request.URL.RawQuery != "" {
		target += "?" + request.URL.RawQuery
	}
	if request.Method == http.MethodGet {
		signedFields = nil // They are in the URL.
	}
	if !c.signer.signed(signature, target, signedFields) {
		return nil, gateway.ErrBadSignature
	}
	return form, nil
}

// readForm takes the fields from the query of a GET, and else from the body.
func readForm(request *http.Request) (url.Values, error) {
	encoded := request.URL.RawQuery
	if request.Method != http.MethodGet {
		if request.Body == nil {
			return nil, gateway.ErrBadSignature
		}
		body, err := io.ReadAll(io.LimitReader(request.Body, maxCallback+1))
		if err != nil || len(body) > maxCallback {
			return nil, errors.New("the callback's body is cut short or over 64 KiB")
		}
		encoded = string(body)
	}
	form, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, fmt.Errorf("%w: the body is not a form", gateway.ErrBadSignature)
	}
	for _, repeats := range form {
		// One value is signed for each name, so a second would go unchecked.
		if len(repeats) != 1 {
			return nil, fmt.Errorf("%w: a field is repeated", gateway.ErrBadSignature)
		}
	}
	return form, nil
}
