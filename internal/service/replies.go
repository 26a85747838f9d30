package service

import "context"

func (s *Service) addReplies(context.Context) error { return nil }
