package phone_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sendonce/sendonce/internal/phone"
)

type mobile struct{ region, e164, national, international, significant string }

// mobiles returns each region's example number, and some of its neighbours by a fixed seed.
func mobiles(t *testing.T) (all []mobile) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, region := range slices.Sorted(maps.Keys(phonenumbers.GetSupportedRegions())) {
		example := phonenumbers.GetExampleNumberForType(region, phonenumbers.MOBILE)
		if example == nil {
			continue
		}
		for range 2 {
			if phonenumbers.IsValidNumber(example) {
				one := mobile{
					region, phonenumbers.Format(example, phonenumbers.E164), phonenumbers.Format(example, phonenumbers.NATIONAL),
					phonenumbers.Format(example, phonenumbers.INTERNATIONAL), phonenumbers.GetNationalSignificantNumber(example),
				}
				if region == "AR" { // The library misprints Argentina's national form.
					one.national = "011 15-" + one.significant[3:]
				}
				all = append(all, one)
			}
			example.NationalNumber = new(example.GetNationalNumber()/1000*1000 + random.Uint64N(1000))
		}
	}
	require.Greater(t, len(all), 400)
	return all
}

func TestEveryCountrysMobileIsReadInItsOrdinarySpellings(t *testing.T) {
	t.Parallel()
	for _, m := range mobiles(t) {
		for _, typed := range []string{
			m.e164, m.national, m.international, m.e164[1:], m.e164[1:] + ".0", "\u202a" + m.national + "\ufe0f",
			strings.Replace(m.national, " ", "/", 1), strings.ReplaceAll(m.international, " ", "."),
		} {
			got, err := phone.Read(typed, m.region)
			assert.NoError(t, err, "%s in %s", typed, m.region)
			assert.Equal(t, m.e164, got, "%s in %s", typed, m.region)
		}
	}
}

func TestAMangledMobileIsReadRightOrRefused(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for _, m := range mobiles(t) {
		mangled := []string{m.significant + ".0", m.significant + ",00", fmt.Sprintf("%s.%sE+%d", m.e164[1:2], m.e164[2:6], len(m.e164)-2)}
		for _, clean := range []string{m.national, m.international, m.e164} {
			digit, pair := random.IntN(10), 10+random.IntN(90)
			for _, suffix := range []string{
				".0", fmt.Sprint("/", digit), fmt.Sprint(" / ", pair), fmt.Sprint("-", digit), fmt.Sprintf(" (%d)", pair),
				fmt.Sprint(" x", pair), fmt.Sprint(";ext=", pair), fmt.Sprint("#", digit), "²", " " + m.national, "/" + m.national,
			} {
				mangled = append(mangled, clean+suffix)
			}
		}
		for _, typed := range mangled {
			if got, err := phone.Read(typed, m.region); err == nil {
				assert.Equal(t, m.e164, got, "%s in %s", typed, m.region)
			}
		}
	}
}

func TestFormsHoldWhatTheFirstReleaseStored(t *testing.T) {
	t.Parallel()
	for number, stored := range map[string][]string{
		"+447700900142":  {"+4407700900142"},
		"+12025550142":   {"+112025550142"},
		"+525555550142":  {"+5215555550142"},
		"+491713920042":  {"+4901713920042", "+49491713920042"},
		"+262639981234":  {"+33639981234", "+590639981234"},
		"+33612345678":   {"+330612345678", "+262612345678"},
		"+5491123456789": {"+54111523456789", "+540111523456789"},
	} {
		assert.Subset(t, phone.Forms(number), append(stored, number))
	}
}

func TestNoFormIsAnotherMobilesNumber(t *testing.T) {
	t.Parallel()
	for _, m := range mobiles(t) {
		for _, form := range phone.Forms(m.e164) {
			parsed, err := phonenumbers.Parse(form, "")
			require.NoError(t, err)
			if phonenumbers.GetNumberType(parsed) == phonenumbers.MOBILE {
				assert.Equal(t, m.e164, phonenumbers.Format(parsed, phonenumbers.E164))
			}
		}
	}
}
