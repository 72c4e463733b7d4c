// Values that the build writes into the bundle.
declare const SERVER_SCRIPT: { id: string; head: string; rest: string };
declare const SETUP_SCRIPT: string;
declare const VERSION: string;
