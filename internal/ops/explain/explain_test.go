package explain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/ledger"
	"github.com/sendonce/sendonce/internal/ops/explain"
	"github.com/sendonce/sendonce/notice"
)

func TestEveryStateAndReasonHasWholeSentencesThatClaimNoMoreThanIsKnown(t *testing.T) {
	reasons := map[notice.State][]notice.Reason{
		notice.Pending: {"", notice.WaitSendAfter, notice.WaitQuietHours, notice.WaitTwin, notice.WaitHeld, notice.WaitPaused, notice.WaitRate},
		notice.Sending: {""}, notice.Accepted: {""}, notice.Delivered: {""}, notice.Undelivered: {""},
		notice.Unconfirmed: append(notice.NotSentReasons(), ""),
		notice.NotSent:     notice.NotSentReasons(),
	}
	for _, state := range notice.States() {
		require.NotEmpty(t, reasons[state])
		for _, reason := range reasons[state] {
			record := ledger.Record{To: "+12025550142", State: state, Reason: reason}
			said := explain.ForCustomer(record)
			require.Regexp(t, `^[A-Z].*\w\.$`, said)
			require.Regexp(t, `^[A-Z].*\w\.$`, explain.Next(record))
			if state == notice.NotSent {
				require.Contains(t, said, "was not sent, because")
			} else {
				require.NotContains(t, said, "not sent")
			}
		}
	}
}

func TestACustomerHearsOnlyACauseOnTheirSide(t *testing.T) {
	for detail, because := range map[string]string{
		"the phone is off or out of reach (Twilio 30003)":      "the phone is off or out of reach",
		"the number is a landline (Bird landline_unreachable)": "the number is a landline",
		"the carrier filtered it (Bird blocked_by_carrier)":    "the carrier filtered it",
		"the Twilio account is suspended (Twilio 30002)":       "our provider could not deliver it",
		"": "our provider could not deliver it",
	} {
		require.Equal(t, "Your text did not arrive, because "+because+".", explain.ForCustomer(ledger.Record{State: notice.Undelivered, Detail: detail}))
	}
}

func TestNextNamesTheTimeTheResendOrTheErasure(t *testing.T) {
	morning := time.Date(2026, 3, 1, 8, 0, 0, 0, time.FixedZone("", 3600))
	require.Contains(t, explain.Next(ledger.Record{State: notice.Pending, Reason: notice.WaitQuietHours, ReadyAt: morning}), "2026-03-01 07:00 UTC")
	require.Contains(t, explain.Next(ledger.Record{State: notice.Undelivered, ResentAs: "a~2"}), "resent as a~2")
	require.Contains(t, explain.Next(ledger.Record{State: notice.NotSent, Reason: notice.Expired}), "erased")
}
