package explain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/notice"
)

func TestTheClockIsOneThatTheCustomerKnows(t *testing.T) {
	for _, try := range []struct{ to, shop, zone, says string }{
		{"+393123456789", "", "Europe/Rome", "2 March at 13:00 CET"},
		{"+5511961234567", "", "America/Sao_Paulo", "2 March at 09:00 UTC-3"},
		{"+9779841234567", "", "Asia/Katmandu", "2 March at 17:45 UTC+5:45"},
		{"+18005550142", "auto", "America/New_York", "2 March at 07:00 EST"},
		{"+18005550142", "America/Chicago", "America/Chicago", "2 March at 06:00 CST"},
	} {
		clock := story(t, rules{TimeZone: try.shop}, false, row(notice.Delivered, "", func(e *entry) { e.To = try.to })).Clock()
		require.Equal(t, try.zone, clock.Zone.String())
		require.Equal(t, try.says, clock.Say(now))
		require.Contains(t, clock.Say(now.AddDate(-1, 0, 0)), "2 March 2025 at")
	}
}
