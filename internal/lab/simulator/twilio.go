package simulator

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

func (s *Simulator) twilioAuthorized(r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	byToken := user == s.opts.AccountSID && password == s.opts.AuthToken
	byKey := user == s.opts.APIKey && password == s.opts.APISecret
	return (byToken || byKey) && r.PathValue("account") == s.opts.AccountSID
}

// magicSenders are the From numbers that Twilio's test credentials refuse, with their codes.
var magicSenders = map[string]int{"+15005550001": 21212, "+15005550007": 21606, "+15005550008": CodeQueueFull}

func (s *Simulator) twilioCreate(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	formErr := r.ParseForm()
	form := r.PostForm
	message := Message{
		Protocol: Twilio, Direction: "outbound-api", Status: "queued",
		To: form.Get("To"), From: form.Get("From"), Body: form.Get("Body"),
		CallbackURL: form.Get("StatusCallback"), MessagingServiceSID: form.Get("MessagingServiceSid"),
	}
	message.ValidityPeriod, _ = strconv.Atoi(form.Get("ValidityPeriod"))

	var problem int
	switch {
	case !s.twilioAuthorized(r):
		problem = CodeUnauthorized
	case formErr != nil, form.Has("ValidityPeriod") && (message.ValidityPeriod < 1 || message.ValidityPeriod > 36000):
		problem = codeBadParameter
	case message.To == "":
		problem = 21604
	case !phonePattern.MatchString(message.To):
		problem = CodeInvalidNumber
	case message.From == "" && message.MessagingServiceSID == "":
		problem = 21603
	case message.Body == "":
		problem = 21602
	case utf8.RuneCountInString(message.Body) > 1600:
		problem = 21617
	case form.Has("StatusCallback") && !isWebURL(message.CallbackURL):
		problem = 21609
	default:
		problem = magicSenders[message.From]
	}
	if message.MessagingServiceSID != "" {
		message.Status, message.From = "accepted", s.pickSender(message.From)
	}
	s.servePost(w, r, submission{message: message, problem: problem})
}

func isWebURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

func (s *Simulator) twilioFetch(w http.ResponseWriter, r *http.Request) {
	id := strings.TrimSuffix(r.PathValue("file"), ".json")
	read := Request{Protocol: Twilio, Operation: Fetch, MessageID: id}
	s.serveRead(w, r, read, s.twilioAuthorized(r), func() answer { return s.fetchLocked(Twilio, id) })
}

func (s *Simulator) twilioList(w http.ResponseWriter, r *http.Request) {
	read := Request{Protocol: Twilio, Operation: List, To: r.URL.Query().Get("To")}
	s.serveRead(w, r, read, s.twilioAuthorized(r), func() answer { return s.twilioPageLocked(r.URL) })
}

func (s *Simulator) twilioPageLocked(address *url.URL) answer {
	query := address.Query()
	size, sizeErr := strconv.Atoi(cmp.Or(query.Get("PageSize"), "50"))
	number, numberErr := strconv.Atoi(cmp.Or(query.Get("Page"), "0"))
	sentMatches, datesOK := dateSentFilter(query)
	if sizeErr != nil || numberErr != nil || size < 1 || number < 0 || !datesOK {
		return refusal(Twilio, codeBadParameter, 0)
	}
	from := query.Get("From")
	found, ok := s.searchLocked(search{
		protocol: Twilio, to: query.Get("To"), size: min(size, 1000), queued: s.switches.queuedPlace,
		cursor:  strings.TrimPrefix(query.Get("PageToken"), "PA"),
		matches: func(rec *record) bool { return (from == "" || rec.From == from) && sentMatches(rec.SentAt) },
	})
	if !ok {
		return refusal(Twilio, codeBadParameter, 0)
	}

	link := func(number int, token string) string {
		query.Set("PageSize", strconv.Itoa(found.size))
		query.Set("Page", strconv.Itoa(number))
		query.Del("PageToken")
		if token != "" {
			query.Set("PageToken", token)
		}
		return address.Path + "?" + query.Encode()
	}
	start := number * found.size
	list := twilioPage{
		Messages: make([]twilioMessage, len(found.messages)),
		Page:     number, PageSize: found.size, Start: start, End: start + max(0, len(found.messages)-1),
		URI: address.RequestURI(), FirstPageURI: link(0, ""),
	}
	for i, message := range found.messages {
		list.Messages[i] = s.twilioView(message)
	}
	if found.next != "" {
		list.NextPageURI = new(link(number+1, "PA"+found.next))
	}
	return jsonAnswer(http.StatusOK, list)
}

// dateSentFilter compares whole UTC days, both ends included. Any date filter
// hides a message that is still queued, which is the worse of Twilio's
// possible behaviours.
func dateSentFilter(query url.Values) (matches func(sentAt time.Time) bool, ok bool) {
	const day = 24 * time.Hour
	var first, last time.Time
	for name, bounds := range map[string][]*time.Time{
		"DateSent": {&first, &last}, "DateSent>": {&first}, "DateSent<": {&last},
	} {
		if !query.Has(name) {
			continue
		}
		date, err := time.Parse(time.RFC3339, query.Get(name))
		if err != nil {
			if date, err = time.Parse(time.DateOnly, query.Get(name)); err != nil {
				return nil, false
			}
		}
		for _, bound := range bounds {
			*bound = date.Truncate(day)
		}
	}
	return func(sentAt time.Time) bool {
		if sentAt.IsZero() {
			return first.IsZero() && last.IsZero()
		}
		return !sentAt.Before(first) && (last.IsZero() || sentAt.Before(last.Add(day)))
	}, true
}
