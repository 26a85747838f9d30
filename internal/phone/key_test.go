package phone_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sendonce/sendonce/internal/phone"
)

func TestOnePhoneHasOneKeyAndNoTwoShareOne(t *testing.T) {
	t.Parallel()
	for _, same := range [][2]string{
		{"+5491155550142", "+541155550142"}, {"+5215555550142", "+525555550142"}, {"+5511985550142", "+551185550142"},
		{"rcs:+12025550142", "+12025550142"}, {"rcs:+5215555550142", "+525555550142"},
	} {
		assert.Equal(t, phone.Key(same[0]), phone.Key(same[1]))
		assert.Contains(t, phone.Spellings(same[0]), same[1])
		assert.Contains(t, phone.Spellings(same[1]), same[0])
	}
	const mobile, landline = "+5511935550142", "+551135550142"
	assert.NotEqual(t, phone.Key(mobile), phone.Key(landline))
	assert.NotContains(t, phone.Spellings(mobile), landline)
	assert.NotContains(t, phone.Spellings(landline), mobile)
}
