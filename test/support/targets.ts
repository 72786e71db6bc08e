import { EMPTY_PROFILE } from '../../domain/profile/profile.ts';

/** The facts of a target that is a bare model, apart from its capabilities. */
export const BARE_MODEL = {
  ...{ model: 'm', upstream_kind: 'openai', canaries: [] },
  ...{ profile: EMPTY_PROFILE, has_users: false, tools_may_act: false },
};
