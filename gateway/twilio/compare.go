package twilio

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sendonce/sendonce/gateway"
	"github.com/sendonce/sendonce/gateway/internal/wording"
)

// sameWording compares fingerprints. An empty body never counts, though it has
// the same fingerprint as a text of only a link or an emoji.
func sameWording(body, text string) bool {
	return body != "" && gateway.Fingerprint(body) == gateway.Fingerprint(text)
}

// linksElsewhere reports whether the body links to another page on a host that the text links to.
// Twilio shortens a link onto another host, so that would be a different link, such as another parcel's.
func linksElsewhere(body, text string) bool {
	ours := links(text)
	return slices.ContainsFunc(links(body), func(theirs link) bool {
		return !slices.Contains(ours, theirs) && slices.ContainsFunc(ours, func(l link) bool { return l.host == theirs.host })
	})
}

type link struct {
	host string
	// page is the path, the query and the fragment. Tracking pages name a parcel in any of them.
	page string
}

func links(text string) []link {
	var found []link
	for _, written := range wording.Links(text) {
		_, address, _ := strings.Cut(strings.TrimRightFunc(written, endsSentence), "://")
		end := strings.IndexAny(address+"/", "/?#")
		found = append(found, link{host: strings.ToLower(address[:end]), page: address[end:]})
	}
	return found
}

// endsSentence picks out punctuation that follows a link, which Smart Encoding may replace.
func endsSentence(r rune) bool {
	return strings.ContainsRune(`.,;:!?'")]>`, r) || r > unicode.MaxASCII && unicode.IsPunct(r)
}

// sharesHalf reports whether the body holds at least half of the text's distinct words.
func sharesHalf(body, text string) bool {
	ours, theirs := words(text), words(body)
	shared := 0
	for word := range ours {
		if theirs[word] {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(ours)
}

func words(text string) map[string]bool {
	separates := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	found := map[string]bool{}
	for word := range strings.FieldsFuncSeq(wording.Prose(text), separates) {
		if word = gateway.Fingerprint(word); word != "" {
			found[word] = true
		}
	}
	return found
}
