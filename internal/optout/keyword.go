package optout

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sendonce/sendonce/gateway"
)

// Reading is what a reply asks for.
type Reading struct {
	Keyword gateway.Keyword
	// Obeyed is set if the gateway acts on the reply too, which it does only for a bare keyword.
	Obeyed bool
	// Yes is set for a bare "Yes", which may be the answer to some other question.
	Yes bool
	// PossibleStop is set for an ordinary reply that a person should read.
	PossibleStop bool
}

// The keywords that gateways obey by themselves, as the whole reply.
var (
	gatewayStops  = []string{"stop", "stopall", "unsubscribe", "cancel", "end", "quit", "revoke", "optout"}
	gatewayStarts = []string{"start", "unstop", "yes"}
)

//go:embed words.txt
var wordList string

// vocabulary matches words that have been run together, so that spaces and punctuation make no difference.
type vocabulary struct {
	// Each of these three is a request to stop: as a whole reply, as one of its sentences, and as its opening words.
	whole, sentence, opening *regexp.Regexp
	// These two are requests after other words too: a demand wherever it stands, and the other as a sentence's closing words.
	demand, closing                      *regexp.Regexp
	denial, place, hint, start, reaction *regexp.Regexp
}

// Reader reads replies. The zero value knows only the words that we ship.
type Reader struct{ words func() vocabulary }

var shipped = NewReader(nil)

// NewReader returns a reader to which the shop's own words opt out too, when they are the whole reply.
func NewReader(stopWords []string) Reader {
	return Reader{sync.OnceValue(func() vocabulary {
		sections, name := map[string][]string{}, ""
		for line := range strings.Lines(wordList) {
			if line = strings.Join(strings.Fields(line), ""); strings.HasPrefix(line, "[") {
				name = strings.Trim(line, "[]")
			} else if line != "" && line[0] != '#' {
				sections[name] = append(sections[name], line)
			}
		}
		for _, own := range stopWords {
			if letters := strings.Join(split(own), ""); letters != "" {
				sections["word"] = append(sections["word"], letters)
			}
		}
		anyOf := func(names ...string) string {
			var lines []string
			for _, name := range names {
				lines = append(lines, sections[name]...)
			}
			return "(?:" + strings.Join(lines, "|") + ")"
		}
		exactly := func(pattern string) *regexp.Regexp { return regexp.MustCompile("^" + pattern + "$") }
		courtesies := anyOf("courtesy") + "*"
		politely := func(names ...string) *regexp.Regexp {
			return exactly(courtesies + "(?:" + anyOf(names...) + courtesies + ")+")
		}
		sections["request"] = []string{anyOf("lead") + "?" + courtesies + anyOf("unmistakable", "demand", "phrase")}
		return vocabulary{
			whole: politely("request", "word"), sentence: politely("request"), opening: exactly(courtesies + anyOf("unmistakable")),
			demand: exactly(anyOf("demand")), closing: exactly(anyOf("plea") + anyOf("unmistakable") + courtesies),
			denial: exactly(anyOf("denial")), place: exactly(anyOf("place")), hint: exactly(anyOf("unmistakable", "demand", "phrase", "word", "hint")),
			start: politely("start"), reaction: exactly(anyOf("reaction")),
		}
	})}
}

var (
	quotation = regexp.MustCompile(`(?s)[“„«"].{20,}[”“»"]`)
	sentences = regexp.MustCompile(`[^.,;:!?\n]+[.,;:!?\n]*`)
	word      = regexp.MustCompile(`\pL+|\pN+`)
	// shoutedStop is a short sentence that ends in the keyword, which its capitals set apart from the words before it.
	shoutedStop = regexp.MustCompile(`^\s*\S*\p{Ll}\S*\s+(\S+\s+){0,3}STOP\PL*$`)
)

// maxRequest is the most words in a request, and bounds the work on a long reply.
const maxRequest = 9

// Read finds a STOP or a START as people type it. The gateway may know further words, which the shop has added there.
func (r Reader) Read(reply gateway.Reply) Reading {
	bare := strings.ToLower(strings.TrimSpace(reply.Text))
	switch {
	case reply.Keyword == gateway.KeywordStop || slices.Contains(gatewayStops, bare):
		return Reading{Keyword: gateway.KeywordStop, Obeyed: true}
	case reply.Keyword == gateway.KeywordStart || slices.Contains(gatewayStarts, bare):
		return Reading{Keyword: gateway.KeywordStart, Obeyed: true, Yes: slices.Equal(split(bare), []string{"yes"})}
	case r.words == nil:
		r = shipped
	}
	known, words := r.words(), split(reply.Text)
	quoted, own := quotation.FindString(reply.Text), quotation.ReplaceAllString(reply.Text, " ")
	switch {
	case quoted != "" && known.reaction.MatchString(strings.Join(split(own), "")):
		return Reading{} // The quotation is our own text, with its "Reply STOP".
	case known.asksToStop(reply.Text), quoted != "" && (known.asksToStop(own) || known.holdsRequest(quoted)):
		return Reading{Keyword: gateway.KeywordStop}
	case known.start.MatchString(strings.Join(words, "")):
		return Reading{Keyword: gateway.KeywordStart}
	}
	for i := range words {
		if opensWith(words[i:], known.hint) > 0 {
			return Reading{PossibleStop: true}
		}
	}
	return Reading{}
}

func (v vocabulary) asksToStop(text string) bool {
	words := split(text)
	if !strings.Contains(text, "?") && v.whole.MatchString(strings.Join(words, "")) || v.holdsRequest(text) {
		return true
	}
	length := opensWith(words, v.opening)
	return length > 0 && (words[length-1] != "stop" || opensWith(words[length:], v.place) == 0)
}

// holdsRequest reports whether one of the text's sentences asks to stop.
func (v vocabulary) holdsRequest(text string) bool {
	return slices.ContainsFunc(sentences.FindAllString(text, -1), v.isRequest)
}

func (v vocabulary) isRequest(sentence string) bool {
	words := split(sentence)
	for i := range words {
		rest := words[i:]
		asks := opensWith(rest, v.demand) > 0 || len(rest) <= maxRequest && v.closing.MatchString(strings.Join(rest, "")) ||
			len(rest) == 1 && shoutedStop.MatchString(sentence)
		if asks && !strings.Contains(sentence, "?") && !endsWith(words[:i], v.denial) {
			return true
		}
	}
	return v.sentence.MatchString(strings.Join(words, ""))
}

// endsWith reports whether some of the last words match the pattern together.
func endsWith(words []string, pattern *regexp.Regexp) bool {
	for i := max(len(words)-maxRequest, 0); i < len(words); i++ {
		if pattern.MatchString(strings.Join(words[i:], "")) {
			return true
		}
	}
	return false
}

// opensWith returns how many of the first words match the pattern together, at most, or zero.
func opensWith(words []string, pattern *regexp.Regexp) int {
	for length := min(len(words), maxRequest); length > 0; length-- {
		if pattern.MatchString(strings.Join(words[:length], "")) {
			return length
		}
	}
	return 0
}

// split returns a text's words. Decomposing drops accents, and turns wide and styled letters into plain ones.
func split(text string) []string {
	return word.FindAllString(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Mn, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)), -1)
}
