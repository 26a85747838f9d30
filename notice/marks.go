package notice

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// Priority says whether a notice passes the backlog. The empty Priority is Normal.
type Priority string

// The priorities.
const (
	Normal Priority = "normal"
	High   Priority = "high"
)

// normalizeMarks checks and normalizes Parcel, TraceParent, Priority and Metadata.
func (n *Notice) normalizeMarks() (err error) {
	// Without the clone, the trimmed parcel would keep the whole input in memory.
	n.Parcel, n.TraceParent = strings.Clone(strings.TrimSpace(n.Parcel)), ReadTraceParent(n.TraceParent)
	if n.Parcel != "" && !idPattern.MatchString(n.Parcel) {
		return &FieldError{"parcel", idRule}
	}
	switch typed := strings.TrimSpace(string(n.Priority)); {
	case typed == "" || strings.EqualFold(typed, string(Normal)):
		n.Priority = ""
	case strings.EqualFold(typed, string(High)):
		n.Priority = High
	default:
		return &FieldError{"priority", "must be high or normal"}
	}
	n.Metadata, err = readMetadata(n.Metadata)
	return err
}

// silenced returns what is stored of a withdrawal or an already-told notice. The latter may come with its
// recipient and words, as an old job's records have them.
// They are dropped unchecked, so that a mistake in them cannot keep the id from being stored.
func (n Notice) silenced() (Notice, error) {
	data, err := n.Data.normalize()
	hasData := err != nil || data != "" && data != "{}"
	switch {
	case !n.Withdraw:
	case n.AlreadyTold:
		return n, &FieldError{"withdraw", "cannot go with already_told; give only one of them"}
	case n.Parcel == "":
		return n, &FieldError{"parcel", "is required, to say what is withdrawn"}
	case hasData || strings.TrimSpace(n.To+n.Email+n.Text+n.Template) != "" || n.SendAfter+n.ExpiresAt != "":
		return n, &FieldError{"withdraw", "sends nothing, so it takes no to, email, text, template, data, send_after or expires_at"}
	}
	return Notice{
		ID: n.ID, OccurredAt: n.OccurredAt, Order: n.Order, Brand: n.Brand, Parcel: n.Parcel, Withdraw: n.Withdraw,
		Priority: n.Priority, Metadata: n.Metadata, TraceParent: n.TraceParent, AlreadyTold: n.AlreadyTold,
	}, nil
}

const maxMetadataBytes = 1 << 10

var (
	errMetadataShape = &FieldError{"metadata", `must be a JSON object of strings, such as {"customer": "c-17"}`}
	errMetadataSize  = &FieldError{"metadata", "may take at most 1 KiB"}

	// Go escapes U+2028 and U+2029 in JSON and Postgres does not. Undoing that lets both measure the same size.
	lineSeparators = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")
)

func readMetadata(written Data) (Data, error) {
	if trimmed := strings.TrimSpace(string(written)); trimmed == "" || trimmed == "null" {
		return "", nil
	}
	var values map[string]*string
	if json.Unmarshal([]byte(written), &values) != nil {
		return "", errMetadataShape
	}
	for _, value := range values {
		if value == nil {
			return "", errMetadataShape
		}
	}
	compact, err := written.normalize()
	switch refusal, _ := errors.AsType[*FieldError](err); {
	case refusal == errDataSize, len(lineSeparators.Replace(string(compact))) > maxMetadataBytes:
		return "", errMetadataSize
	case refusal != nil:
		return "", &FieldError{"metadata", refusal.Problem}
	case len(values) == 0:
		return "", nil
	}
	return compact, nil
}

// A version after 00 may add fields, which a reader of 00 leaves out.
var traceParentPattern = regexp.MustCompile(`^([0-9a-f]{2})(-([0-9a-f]{32})-([0-9a-f]{16})-[0-9a-f]{2})(-.*)?$`)

// ReadTraceParent returns a W3C traceparent in version 00. One that cannot be read is dropped, as W3C asks, and gives the empty string.
func ReadTraceParent(written string) string {
	parts := traceParentPattern.FindStringSubmatch(strings.TrimSpace(written))
	if parts == nil {
		return ""
	}
	version, fields, trace, parent, more := parts[1], parts[2], parts[3], parts[4], parts[5]
	if version == "ff" || version == "00" && more != "" || strings.Trim(trace, "0") == "" || strings.Trim(parent, "0") == "" {
		return ""
	}
	return "00" + fields
}
