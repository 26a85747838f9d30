package explorer

// guard is a rule that the promises rest on. A scene leaves one out by what it tells
// lifecycle, or in the stand-in for the ledger. The product has no such switch.
type guard string

const (
	doubtFirst    guard = "the doubt is committed before the post"
	timeoutDoubts guard = "a timeout proves nothing"
	stickyDoubt   guard = "a refusal clears only its own attempt"
	freshAttempts guard = "an attempt's identity never repeats"
	deadline      guard = "nothing is posted past the attempt's deadline"
	version       guard = "a write is guarded by the version that was read"
	onlyLookUp    guard = "without keys, an attempt in doubt only looks"
	keyOutlives   guard = "a key is used again only while it will outlive the settle time"
	keyCovers     guard = "a key is not used after an answer that it does not cover"
	twinIndex     guard = "twins are never in doubt at once"
	oneOwner      guard = "a message belongs to one notice"
	sameDoubt     guard = "a match is written only in the doubt that was read"
	settleTime    guard = "absent waits for the settle time"
	control       guard = "absent needs a control"
	samePosts     guard = "absent is written only over the posts that were read"
	reconciler    guard = "the reconciler owns what is unconfirmed"
	lateReceipt   guard = "a late receipt cancels a successor"
	sameFacts     guard = "an action is refused if its facts have changed"
	optOuts       guard = "a worker reads the opt-outs"
	interrupt     guard = "an opt-out fails an attempt that was read before it"
	catchUpWait   guard = "a catch-up waits for the last posts"
	gapLookup     guard = "a notice looks itself up in a gap"
	mailInGap     guard = "a mail that may have gone in a gap is not repeated"

	limits              guard = "a post reads its customer's count"
	countInCommit       guard = "a limit counts in the commit that begins a post"
	order               guard = "a text waits for an earlier one that can go"
	replacedStandsAside guard = "no text waits for one that gives way to it"
	laterNotice         guard = "a later notice about a parcel replaces an earlier one"
	withdrawal          guard = "a withdrawal cancels its parcel's notices"

	dailyLimit     guard = "a post waits at the daily limit"
	doubtCounts    guard = "a post in doubt counts towards the daily limit"
	postFixesWords guard = "only a notice that has not been posted is corrected"
	alteredText    guard = "a text in a gap that resembles a notice's leaves it in doubt"
)

func (w *world) has(g guard) bool { return w.without != g }
