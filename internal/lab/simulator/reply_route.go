package simulator

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"unicode/utf8"
)

const maxRepeats = 10

// replyOrder is the body of POST /simulator/replies.
type replyOrder struct {
	From       string   `json:"from"`
	Text       string   `json:"text"`
	To         string   `json:"to"`
	Gateway    Protocol `json:"gateway"`
	OptOutType string   `json:"opt_out_type"`
	Lost       bool     `json:"lost"`
	Repeats    int      `json:"repeats"`
	// fromPage asks to be taken back to the page of phones.
	fromPage bool
}

type replyOutcome struct {
	Reply Message `json:"reply"`
	// Webhooks says how each was answered, or why none was sent.
	Webhooks []string `json:"webhooks"`
}

func (s *Simulator) serveReply(w http.ResponseWriter, r *http.Request) {
	order, err := readReplyOrder(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err == nil {
		err = order.check()
	}
	if err != nil {
		jsonAnswer(http.StatusBadRequest, map[string]string{"error": err.Error()}).write(w)
		return
	}
	outcome := replyOutcome{Reply: s.receive(Inbound{
		From: order.From, Body: order.Text, To: order.To, Protocol: order.Gateway, OptOutType: order.OptOutType,
	})}
	for range 1 + order.Repeats {
		outcome.Webhooks = append(outcome.Webhooks, s.tryWebhook(outcome.Reply.ID, order.Lost))
	}
	if order.fromPage {
		http.Redirect(w, r, "/?to="+url.QueryEscape(order.From), http.StatusSeeOther)
		return
	}
	jsonAnswer(http.StatusCreated, outcome).write(w)
}

func (s *Simulator) tryWebhook(messageID string, lost bool) string {
	if lost {
		return "lost"
	}
	status, err := s.Webhook(messageID)
	switch {
	case errors.Is(err, ErrNoWebhook):
		return "none: the reply is only in the log"
	case err != nil:
		return "failed: " + err.Error()
	}
	return "answered " + strconv.Itoa(status)
}

// readReplyOrder takes JSON or a form, whatever the Content-Type says, because curl calls both a form.
func readReplyOrder(body io.Reader) (order replyOrder, err error) {
	raw, err := io.ReadAll(body)
	if err != nil {
		return order, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")) {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&order)
	} else {
		err = order.readForm(string(raw))
	}
	order.From = typedNumber(order.From)
	if to := typedNumber(order.To); phonePattern.MatchString(to) {
		order.To = to
	}
	return order, err
}

func (o *replyOrder) readForm(encoded string) error {
	form, err := url.ParseQuery(encoded)
	if err != nil {
		return err
	}
	take := func(name string) string {
		defer form.Del(name)
		return form.Get(name)
	}
	o.From, o.Text, o.To, o.Gateway, o.OptOutType = take("from"), take("text"), take("to"), Protocol(take("gateway")), take("opt_out_type")
	o.fromPage = take("page") != ""
	if o.Lost, err = strconv.ParseBool(cmp.Or(take("lost"), "false")); err != nil {
		return errors.New("lost must be true or false")
	}
	if o.Repeats, err = strconv.Atoi(cmp.Or(take("repeats"), "0")); err != nil {
		return errors.New("repeats must be a number")
	}
	for name := range form {
		return fmt.Errorf("unknown field %q", name)
	}
	return nil
}

func (o *replyOrder) check() error {
	switch {
	case !phonePattern.MatchString(o.From):
		return errors.New("from must be the phone's number with its country code, such as +12025550142")
	case o.Text == "" || utf8.RuneCountInString(o.Text) > 1600:
		return errors.New("text must have 1 to 1,600 characters")
	case o.Gateway != "" && o.Gateway != Twilio && o.Gateway != Bird:
		return errors.New("gateway must be twilio or bird")
	case o.OptOutType != "" && o.OptOutType != "STOP" && o.OptOutType != "START" && o.OptOutType != "HELP":
		return errors.New("opt_out_type must be STOP, START or HELP")
	case o.Repeats < 0 || o.Repeats > maxRepeats:
		return fmt.Errorf("repeats must be from 0 to %d", maxRepeats)
	}
	return nil
}
