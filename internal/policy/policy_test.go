package policy

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBlocked(t *testing.T) {
	t.Parallel()
	us := Rules{Countries: []string{"US"}}
	staging := Rules{OnlyTo: []string{"+12025550142", "+14165550142"}}
	both := Rules{Countries: us.Countries, OnlyTo: staging.OnlyTo}
	for _, c := range []struct {
		name       string
		rules      Rules
		to, detail string
	}{
		{"no lists", Rules{}, "not even a number", ""},
		{"at home", us, "+12025550142", ""},
		{"Jamaica is not the US", us, "+18765550142", "country, JM,"},
		{"nor is Canada", us, "+14165550142", "country, CA,"},
		{"an unknown range counts as the main region", us, "+15555550142", ""},
		{"and is blocked as that region", us, "+447700900123", "country, GB,"},
		{"second of two countries", Rules{Countries: []string{"US", "CA"}}, "+14165550142", ""},
		{"worldwide number", us, "+80012345678", "no country"},
		{"unreadable number", us, "+999", "no country"},
		{"listed", staging, "+14165550142", ""},
		{"not listed", staging, "+12025550143", "SENDONCE_ONLY_TO"},
		{"on both lists", both, "+12025550142", ""},
		{"on one list of two", both, "+14165550142", "SENDONCE_COUNTRIES"},
	} {
		detail, blocked := c.rules.Blocked(c.to)
		require.Equal(t, c.detail != "", blocked, c.name)
		require.Contains(t, detail, c.detail, c.name)
		require.NotRegexp(t, `\d`, detail, c.name)
	}
}

func TestNew(t *testing.T) {
	t.Parallel()
	rules, err := New("21:00-08:00", "Asia/Tokyo", []string{"JP"}, []string{"+12025550142"})
	require.NoError(t, err)
	require.Equal(t, "21:00-08:00", rules.Quiet.String())
	require.Equal(t, "Asia/Tokyo", rules.Zone.String())
	require.Equal(t, []string{"JP"}, rules.Countries)
	require.Equal(t, []string{"+12025550142"}, rules.OnlyTo)

	_, err = New("nights", "", nil, nil)
	require.ErrorContains(t, err, "quiet hours must be")
	_, err = New("", "Mars/Olympus", nil, nil)
	require.ErrorContains(t, err, "IANA")
}
