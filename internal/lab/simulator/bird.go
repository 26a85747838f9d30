package simulator

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	tagNamePattern  = regexp.MustCompile(`^[A-Za-z0-9_-]{1,32}$`)
	tagValuePattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
)

type birdMessage struct {
	ID        string       `json:"id"`
	Direction string       `json:"direction"`
	Status    string       `json:"status"`
	To        string       `json:"to"`
	From      string       `json:"from"`
	Text      string       `json:"text"`
	Tags      []Tag        `json:"tags"`
	CreatedAt time.Time    `json:"created_at"`
	SentAt    *time.Time   `json:"sent_at"`
	LastError *birdFailure `json:"last_error"`
	Segments  birdSegments `json:"segments"`
	Cost      *birdCost    `json:"cost"`
}

type birdSegments struct {
	Count int `json:"count"`
}

type birdCost struct {
	Amount   string `json:"amount"`
	Currency string `json:"currency_code"`
}

type birdFailure struct {
	Code string `json:"code"`
}

type birdPage struct {
	Data       []birdMessage `json:"data"`
	NextCursor *string       `json:"next_cursor"`
}

func birdView(m shownMessage) birdMessage {
	direction, _, _ := strings.Cut(m.Direction, "-")
	view := birdMessage{
		ID: m.ID, Direction: direction, Status: m.Status, To: m.To, From: m.From, Text: m.Body,
		Tags: append([]Tag{}, m.Tags...), CreatedAt: m.CreatedAt.UTC(), SentAt: nullIfZero(m.SentAt.UTC()),
		Segments: birdSegments{Count: m.segments},
	}
	if m.price != nil {
		view.Cost = &birdCost{Amount: m.price.String(), Currency: m.currency}
	}
	if m.ErrorCode != 0 {
		view.LastError = &birdFailure{Code: cmp.Or(birdFailures[m.ErrorCode], "unknown")}
	}
	return view
}

func (s *Simulator) birdAuthorized(r *http.Request) bool {
	key, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	s.mu.Lock()
	defer s.mu.Unlock()
	return bearer && (key == s.opts.BirdKey || key == s.opts.BirdSecondKey) && !s.revoked[key]
}

func (s *Simulator) birdCreate(w http.ResponseWriter, r *http.Request) {
	var body struct {
		To             string `json:"to"`
		From           string `json:"from"`
		Text           string `json:"text"`
		Category       string `json:"category"`
		Tags           []Tag  `json:"tags"`
		ValidityPeriod *int   `json:"validity_period"`
	}
	raw, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err == nil {
		err = json.Unmarshal(raw, &body)
	}
	message := Message{
		Protocol: Bird, Direction: "outbound-api", Status: "accepted", Key: r.Header.Get("Idempotency-Key"),
		To: body.To, From: cmp.Or(body.From, BirdFrom), Body: body.Text, Tags: body.Tags,
	}
	badTag := slices.ContainsFunc(body.Tags, func(tag Tag) bool {
		return !tagNamePattern.MatchString(tag.Name) || !tagValuePattern.MatchString(tag.Value)
	})

	var problem int
	switch {
	case !s.birdAuthorized(r):
		problem = CodeUnauthorized
	case err != nil, len(message.Key) > 255:
		// A request that never arrived whole must not use up its key.
		problem, message.Key = codeBadParameter, ""
	case badTag, body.Category == "", body.ValidityPeriod != nil:
		problem = codeBadParameter
	case !phonePattern.MatchString(body.To):
		problem = CodeInvalidNumber
	case body.Text == "":
		problem = 21602
	case segments(body.Text) > 12:
		problem = 21617
	}
	s.servePost(w, r, submission{message: message, problem: problem, digest: sha256.Sum256(raw)})
}

func (s *Simulator) birdFetch(w http.ResponseWriter, r *http.Request) {
	read := Request{Protocol: Bird, Operation: Fetch, MessageID: r.PathValue("id")}
	s.serveRead(w, r, read, s.birdAuthorized(r), func() answer { return s.fetchLocked(Bird, read.MessageID) })
}

func (s *Simulator) birdList(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	read := Request{Protocol: Bird, Operation: List, To: query.Get("to")}
	s.serveRead(w, r, read, s.birdAuthorized(r), func() answer { return s.birdPageLocked(query) })
}

func (s *Simulator) birdPageLocked(query url.Values) answer {
	size, sizeErr := strconv.Atoi(cmp.Or(query.Get("limit"), "25"))
	since, sinceErr := time.Parse(time.RFC3339, cmp.Or(query.Get("created_after"), "0001-01-01T00:00:00Z"))
	direction, from := query.Get("direction"), query.Get("from")
	if sizeErr != nil || sinceErr != nil || size < 1 || size > 100 || !slices.Contains([]string{"", inbound, "outbound"}, direction) {
		return refusal(Bird, codeBadParameter, 0)
	}
	q := search{
		protocol: Bird, to: query.Get("to"), cursor: query.Get("starting_after"), size: size,
		matches: func(rec *record) bool {
			return !rec.CreatedAt.Before(since) && strings.HasPrefix(rec.Direction, direction) && cmp.Or(from, rec.From) == rec.From
		},
	}
	for _, tag := range query["tag"] {
		name, value, _ := strings.Cut(tag, ":")
		q.tags = append(q.tags, Tag{name, value})
	}
	found, ok := s.searchLocked(q)
	if !ok {
		return refusal(Bird, codeBadParameter, 0)
	}
	list := birdPage{Data: make([]birdMessage, len(found.messages))}
	for i, message := range found.messages {
		list.Data[i] = birdView(message)
	}
	list.NextCursor = nullIfZero(found.next)
	return jsonAnswer(http.StatusOK, list)
}
