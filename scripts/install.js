// Installs the linters and test tools, which `npm start` leaves out.
import { setUp } from '../bin/lib/set-up.js';
import { installAllDependencies } from './lib/dependencies.js';

await setUp(installAllDependencies);
