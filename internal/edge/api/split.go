package api

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/sendonce/sendonce/internal/intake"
	"github.com/sendonce/sendonce/notice"
)

const (
	maxBatch = 1000
	// maxBatchBytes holds a full batch of the largest notices.
	maxBatchBytes = 32 << 20
)

var (
	errBatchShape = badBody("notices", `must be an array, and the only field of a body of valid JSON: {"notices": [...]}`)
	errTooMany    = badBody("notices", "may hold at most 1,000 notices")
)

// splitter reads a batch one notice at a time, so that neither the body nor an oversized notice is ever
// in memory. A json.Decoder would hold each value whole, and one value can be the whole body.
type splitter struct {
	body  *bufio.Reader
	value []byte
}

// readOffers judges each notice apart, so that a bad one is refused alone.
func readOffers(body *bufio.Reader) ([]intake.Offer, error) {
	if start, _ := body.Peek(len(byteOrderMark)); bytes.Equal(start, byteOrderMark) {
		_, _ = body.Discard(len(start)) // They were just peeked.
	}
	s := &splitter{body: body}
	var name string
	if !s.take('{') || json.Unmarshal(s.nextValue(), &name) != nil || name != "notices" || !s.take(':') || !s.take('[') {
		return nil, errBatchShape
	}
	var offers []intake.Offer
	for !s.take(']') {
		if len(offers) > 0 && !s.take(',') {
			return nil, errBatchShape
		}
		if len(offers) == maxBatch {
			return nil, errTooMany
		}
		value := s.nextValue()
		offer := intake.Read(value)
		// After broken JSON, nothing says that the next notice starts where it seems to.
		if offer.Refusal != nil && len(value) <= notice.MaxJSONBytes {
			if err := json.Unmarshal(value, new(json.RawMessage)); err != nil {
				return nil, badBody("notices", "must be valid JSON: "+err.Error())
			}
		}
		offers = append(offers, offer)
	}
	if !s.take('}') {
		return nil, errBatchShape
	}
	if _, err := s.peek(); !errors.Is(err, io.EOF) {
		return nil, errBatchShape
	}
	return offers, nil
}

// peek returns the next byte that is not white space, and leaves it unread.
func (s *splitter) peek() (byte, error) {
	for {
		next, err := s.body.ReadByte()
		if err != nil {
			return 0, err
		}
		if next != ' ' && next != '\t' && next != '\r' && next != '\n' {
			return next, s.body.UnreadByte()
		}
	}
}

// take reads the delimiter if it comes next.
func (s *splitter) take(delimiter byte) bool {
	if next, err := s.peek(); err != nil || next != delimiter {
		return false
	}
	_, err := s.body.ReadByte()
	return err == nil
}

// nextValue reads to the end of a value by its brackets and quotes, and judges nothing else.
// The result is cut one byte past the most that a notice may take, and is valid until the next call.
func (s *splitter) nextValue() []byte {
	s.value = s.value[:0]
	if _, err := s.peek(); err != nil {
		return nil
	}
	for depth, quoted, escaped := 0, false, false; ; {
		next, err := s.body.ReadByte()
		switch {
		case err != nil:
			return s.value
		case quoted:
			quoted, escaped = escaped || next != '"', !escaped && next == '\\'
		case depth == 0 && (next == ',' || next == ':' || next == ']' || next == '}'):
			_ = s.body.UnreadByte() // It was just read.
			return s.value
		case next == '"':
			quoted = true
		case next == '{' || next == '[':
			depth++
		case next == '}' || next == ']':
			depth--
		}
		if len(s.value) <= notice.MaxJSONBytes {
			s.value = append(s.value, next)
		}
		if depth == 0 && !quoted && (next == '}' || next == ']' || next == '"') {
			return s.value
		}
	}
}
