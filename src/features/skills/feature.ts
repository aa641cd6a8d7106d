import { defineFeature } from '../../engine/feature.ts';
import { REPOSITORY_FOLDERS, Skills } from './skills.ts';

export const skillsFeature = defineFeature({
  open({ home }) {
    const skills = new Skills(home);
    return { skills, provides: { skillsIn: (folder) => skills.list(folder) }, projectPaths: REPOSITORY_FOLDERS };
  },
});
