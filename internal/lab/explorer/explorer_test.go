package explorer

import (
	"flag"
	"maps"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

var deeper = flag.Int("deeper", 0, "how many more troubles each scene may have")

const machines = posts | carriers | processes

var scenes = map[string]scene{
	"without keys":         {email: true, autoResends: 2, allowed: machines, most: 2},
	"with keys":            {keyed: true, email: true, autoResends: 1, allowed: machines, most: 2},
	"twins":                {twins: true, autoResends: 1, allowed: machines, most: 1},
	"a parcel":             {parcel: true, email: true, autoResends: 1, allowed: machines | wishes, most: 1},
	"a limit":              {limited: true, autoResends: 1, allowed: machines, most: 1},
	"a daily limit":        {daily: true, autoResends: 1, allowed: machines, most: 1},
	"Shopify's tracking":   {shopify: true, autoResends: 1, allowed: machines | rollbacks, most: 1},
	"corrections":          {email: true, allowed: operators | carriers, most: 2},
	"opt-outs":             {allowed: wishes, most: 3},
	"everybody":            {email: true, autoResends: 1, allowed: machines | operators | wishes, most: 2},
	"a rollback":           {email: true, autoResends: 1, allowed: machines | rollbacks, most: 2},
	"a rollback with keys": {keyed: true, autoResends: 1, allowed: machines | rollbacks, most: 2},
	"a rollback of twins":  {twins: true, allowed: machines | rollbacks, most: 1},
}

// raceDetector makes a search many times slower, and has nothing to find in one.
func raceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return build != nil && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestEveryOrderOfEventsKeepsThePromises(t *testing.T) {
	for name, in := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if in.most += int32(*deeper); raceDetector() {
				in.most = min(in.most, 1+int32(*deeper))
			}
			found := explore(in)
			if t.Log(in.most, "troubles:", found); len(found.failures) > 0 {
				t.Fail()
			}
		})
	}
}

func TestEachGuardIsNeeded(t *testing.T) {
	for without, c := range map[guard]struct {
		in   scene
		want string
	}{
		doubtFirst:          {scene{allowed: processes, most: 1}, falseNotSent},
		timeoutDoubts:       {scene{allowed: posts, most: 1}, falseNotSent},
		stickyDoubt:         {scene{keyed: true, allowed: posts, most: 2}, falseNotSent},
		freshAttempts:       {scene{allowed: rollbacks | processes, most: 2}, falseNotSent},
		deadline:            {scene{allowed: processes, most: 1}, falseNotSent},
		version:             {scene{allowed: processes, most: 1}, neverTwice},
		onlyLookUp:          {scene{allowed: posts, most: 1}, neverTwice},
		keyOutlives:         {scene{keyed: true, allowed: posts, most: 2}, neverTwice},
		keyCovers:           {scene{keyed: true, allowed: posts, most: 1}, neverTwice},
		twinIndex:           {scene{twins: true, allowed: posts, most: 1}, falseSent},
		oneOwner:            {scene{twins: true, allowed: posts, most: 1}, falseSent},
		sameDoubt:           {scene{twins: true, allowed: processes, most: 1}, falseSent},
		settleTime:          {scene{allowed: posts, most: 1}, falseNotSent},
		control:             {scene{allowed: posts, most: 2}, falseNotSent},
		samePosts:           {scene{allowed: processes, most: 2}, falseNotSent},
		reconciler:          {scene{allowed: posts, most: 1}, neverLost},
		lateReceipt:         {scene{email: true, allowed: carriers, most: 2}, needlessPost},
		sameFacts:           {scene{allowed: carriers | operators, most: 3}, needlessPost},
		optOuts:             {scene{allowed: wishes, most: 1}, noTextAfterStop},
		interrupt:           {scene{allowed: wishes, most: 1}, noTextAfterStop},
		catchUpWait:         {scene{allowed: rollbacks | posts, most: 2}, falseNotSent},
		gapLookup:           {scene{allowed: rollbacks, most: 1}, falseNotSent},
		limits:              {scene{limited: true}, tooMany},
		countInCommit:       {scene{limited: true}, tooMany},
		order:               {scene{twins: true}, outOfOrder},
		replacedStandsAside: {scene{parcel: true}, neverLost},
		laterNotice:         {scene{parcel: true, autoResends: 1, allowed: carriers, most: 1}, staleNews},
		withdrawal:          {scene{parcel: true, allowed: wishes, most: 1}, staleNews},
		dailyLimit:          {scene{daily: true}, pastDailyLimit},
		doubtCounts:         {scene{daily: true}, pastDailyLimit},
		postFixesWords:      {scene{shopify: true}, falseSent},
		alteredText:         {scene{shopify: true, allowed: rollbacks, most: 1}, falseNotSent},
		mailInGap:           {scene{email: true, allowed: rollbacks | carriers, most: 2}, falseNotSent},
	} {
		t.Run(string(without), func(t *testing.T) {
			t.Parallel()
			c.in.without = without
			found := explore(c.in)
			t.Log(found)
			require.Contains(t, slices.Collect(maps.Keys(found.failures)), c.want)
		})
	}
}
