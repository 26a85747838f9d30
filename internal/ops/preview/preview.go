// Package preview words a notice as its customer would get it, and says what makes a text dear.
package preview

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"

	"github.com/sendonce/sendonce/internal/lifecycle"
	"github.com/sendonce/sendonce/internal/segments"
	"github.com/sendonce/sendonce/internal/templates"
	"github.com/sendonce/sendonce/notice"
)

type Text struct {
	// File is empty for a plain text.
	File       string            `json:"file,omitempty"`
	Text       string            `json:"text"`
	Characters int               `json:"characters"`
	Encoding   segments.Encoding `json:"encoding"`
	Segments   int               `json:"segments"`
	Dearer     []Character       `json:"dearer"`
	// SegmentsWithout is the count if plain letters stood in for the dearer characters.
	SegmentsWithout int `json:"segments_without"`
	// Room is how many more characters the last segment holds.
	Room int `json:"-"`
}

type Character struct {
	Character string `json:"character"`
	Code      string `json:"code"`
	Name      string `json:"name"`
}

func OfText(set *templates.Set, n notice.Notice) (v Text, err error) {
	if v.Text = n.Text; n.Template != "" {
		if v.Text, err = set.Text(templates.For(n)); err != nil {
			return v, err
		}
	}
	size := segments.Measure(v.Text)
	dearer, without := segments.Dearer(v.Text)
	v.Characters, v.Encoding, v.Segments, v.Room = utf8.RuneCountInString(v.Text), size.Encoding, size.Segments, size.Room
	v.Dearer, v.SegmentsWithout = make([]Character, len(dearer)), without.Segments
	for i, r := range dearer {
		v.Dearer[i] = Character{string(r), fmt.Sprintf("%U", r), characterName(r)}
	}
	v.File, err = set.Find(templates.For(n), templates.TextPart)
	return v, err
}

func characterName(r rune) string {
	if r == '\t' {
		return "tab" // Unicode calls it only a control.
	}
	return strings.ToLower(strings.Trim(runenames.Name(r), "<>"))
}

type Mail struct {
	// File is the email template or, if there is none, the text's template.
	File    string `json:"file,omitempty"`
	Subject string `json:"subject"`
	Body    string `json:"body"`
	// HTMLFile and HTML are empty for a mail of plain text alone.
	HTMLFile string `json:"html_file,omitempty"`
	HTML     string `json:"html,omitempty"`
}

func OfMail(set *templates.Set, n notice.Notice) (v Mail, err error) {
	request := templates.For(n)
	made, err := set.Mail(request)
	if err != nil {
		return v, err
	}
	v = Mail{Subject: made.Subject, Body: made.Body, HTML: made.HTML}
	if v.HTMLFile, err = set.Find(request, templates.HTMLPart); err != nil {
		return v, err
	}
	if v.Body != "" {
		v.File, err = set.Find(request, templates.MailPart)
		return v, err
	}
	text, err := OfText(set, n)
	v.File, v.Subject, v.Body = text.File, lifecycle.SubjectOf(text.Text), text.Text
	return v, err
}
