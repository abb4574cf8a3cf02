/** A lab as far as its VMs, which is the part that kcli does too. */
import { checkArgs, stackConfig } from "../../components/args";
import { Infrastructure } from "../../components/infrastructure";

new Infrastructure("lab", checkArgs("lab", stackConfig()));
